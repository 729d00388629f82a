// GitHub's objects, with every key that its OpenAPI description requires.

const TIME = '2026-01-02T03:04:05Z';
const links = (base, names) => Object.fromEntries(names.split(' ').map((name) => [`${name}_url`, `${base}/${name}`]));
const zeros = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 0]));

export const API_PATH = '/api/v3';
export const REPO = 'acme/shop';

export function userOf(fake, login) {
  const url = `${fake.url}${API_PATH}/users/${encodeURIComponent(login)}`;
  const id = fake.person(login)?.id ?? 1;
  const urls = links(url, 'avatar events followers following gists html organizations received_events repos starred');
  const flags = { type: 'User', site_admin: false, gravatar_id: '' };
  return { login, id, node_id: `U_${id}`, url, ...urls, subscriptions_url: `${url}/subscriptions`, ...flags };
}

export function profileOf(fake, { login, name }) {
  const blank = { bio: null, blog: null, company: null, email: null, hireable: null, location: null };
  const counts = zeros('followers following public_gists public_repos');
  return { ...userOf(fake, login), name, ...blank, ...counts, created_at: TIME, updated_at: TIME };
}

export function labelOf(fake, name) {
  const url = `${fake.url}${API_PATH}/repos/${REPO}/labels/${encodeURIComponent(name)}`;
  const blank = { description: null, archived_at: null, archived_by: null };
  return { id: 1, node_id: 'LA_1', url, name, color: 'ededed', default: false, ...blank };
}

export function issueOf(fake, ticket) {
  const { number, title, done } = ticket;
  const repo = ticket.repo ?? REPO;
  const repository_url = `${fake.url}${API_PATH}/repos/${repo}`;
  const url = `${repository_url}/issues/${number}`;
  const html_url = `${fake.url}/${repo}/${ticket.pull ? 'pull' : 'issues'}/${number}`;
  const assignees = ticket.holders.map((login) => userOf(fake, login));
  const pull_request = { url: `${repository_url}/pulls/${number}`, html_url, ...links(html_url, 'diff patch') };
  return {
    ...{ id: 9000 + number, node_id: `I_${number}`, number, title, body: ticket.body || null },
    ...{ url, html_url, repository_url, ...links(url, 'comments events labels') },
    ...{ state: done ? 'closed' : 'open', state_reason: done ? 'completed' : null, closed_at: done ? TIME : null },
    ...{ user: userOf(fake, 'ben'), author_association: 'MEMBER', assignee: assignees[0] ?? null, assignees },
    ...{ labels: ticket.labels.map((name) => labelOf(fake, name)), milestone: null, locked: false, comments: 0 },
    ...{ created_at: TIME, updated_at: TIME, ...(ticket.pull && { pull_request }) },
  };
}

export function repositoryOf(fake, full_name = REPO) {
  const [owner, name] = full_name.split('/');
  const url = `${fake.url}${API_PATH}/repos/${full_name}`;
  return {
    ...{ id: 1, node_id: 'R_1', name, full_name, owner: userOf(fake, owner), url, default_branch: 'main' },
    ...links(url, 'archive assignees blobs branches collaborators comments commits compare contents contributors'),
    ...links(url, 'deployments downloads events forks git_commits git_refs git_tags hooks html issue_comment'),
    ...links(url, 'issue_events issues keys labels languages merges milestones notifications pulls releases'),
    ...links(url, 'stargazers statuses subscribers subscription tags teams trees clone git ssh svn'),
    ...zeros('forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count'),
    ...zeros('network_count subscribers_count'),
    ...{ private: true, fork: false, archived: false, disabled: false, has_issues: !fake.issuesOff },
    ...{ has_projects: false, has_wiki: false, has_pages: false, has_discussions: false },
    ...{ description: null, homepage: null, language: null, mirror_url: null, license: null },
    ...{ pushed_at: TIME, created_at: TIME, updated_at: TIME },
  };
}
