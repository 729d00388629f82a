import { adfOf, wikiOf } from './jira-text';
import { basic, json, NO_CONTENT, route } from './server';

// Jira Cloud, and Data Center under a path, with the project OPS. A ticket's `description` is served in place of its
// body. Their own switches: `transitions`, and `hidesLoginReason`, with which an expired token shows in no header.
// With `scoped`, Cloud takes tokens only under `GATEWAY_PATH`, as it does those with scopes.

const PROJECT = 'OPS';
const CLOUD_ID = '11223344-a1b2-3b33-c444-def123456789';
export const GATEWAY_PATH = `/ex/jira/${CLOUD_ID}`;
export const SITE = 'https://acme.atlassian.net';
const problem = (status, message, errors = {}) => json({ errorMessages: message ? [message] : [], errors }, status);
const statusOf = (name, key) => ({ name, statusCategory: { key } });
const TRANSITIONS = [
  { id: '21', name: 'Start', to: statusOf('In Progress', 'indeterminate') },
  { id: '41', name: 'Drop', to: statusOf("Won't Do", 'done') },
  { id: '31', name: 'Finish', to: statusOf('Done', 'done') },
];
const emailOf = ({ login }) => `${login}@example.com`;

const CLOUD = {
  api: '/rest/api/3',
  idKey: 'accountId',
  userKey: 'query',
  authorization: (person) => basic(emailOf(person), person.token),
  userOf: ({ id, name }) => ({ accountId: `712020:0000-${id}`, displayName: name, active: true }),
  describe: adfOf,
  isDescription: (value) => value.type === 'doc' && value.version === 1,
  searchRoutes: (search) => ({
    'GET /search': () => problem(410, 'The requested API has been removed.'),
    'GET /search/jql': ({ query }) => {
      const start = Number(query.get('nextPageToken')?.replace('after+', '') ?? 0);
      return search(query, start, 'id', (issues, total) => {
        const isLast = start + issues.length >= total;
        return { issues, isLast, ...(!isLast && { nextPageToken: `after+${start + issues.length}` }) };
      });
    },
  }),
};

const DATA_CENTER = {
  api: '/jira/rest/api/2',
  idKey: 'name',
  userKey: 'username',
  authorization: ({ token }) => `Bearer ${token}`,
  userOf: (one) => ({ name: one.login, key: `JIRAUSER${one.id}`, displayName: one.name, emailAddress: emailOf(one) }),
  describe: wikiOf,
  isDescription: (value) => typeof value === 'string',
  searchRoutes: (search) => ({
    'GET /search': ({ query }) => {
      const startAt = Number(query.get('startAt') ?? 0);
      return search(query, startAt, null, (issues, total) => ({ startAt, maxResults: 50, total, issues }));
    },
  }),
};

function issueOf(fake, edition, ticket, wanted) {
  const id = String(9000 + ticket.number);
  if (wanted === 'id') return { id };
  const fields = Object.entries({
    summary: ticket.title,
    description: ticket.description ?? (ticket.body ? edition.describe(ticket.body) : null),
    status: ticket.done ? statusOf(ticket.status ?? 'Done', 'done') : statusOf('To Do', 'new'),
    assignee: ticket.holders[0] ? edition.userOf(fake.person(ticket.holders[0])) : null,
    labels: ticket.labels,
    components: ticket.components.map((name) => ({ id: '1', name })),
  }).filter(([name]) => !wanted || wanted.split(',').includes(name));
  return { id, key: `${PROJECT}-${ticket.number}`, fields: Object.fromEntries(fields) };
}

/** Whether a ticket fits one clause of JQL; undefined for a clause that is not known here. */
function fits(ticket, clause) {
  const [, name, operator, value] = /^(\w+) (!?=) "?(.*?)"?$/.exec(clause) ?? [];
  const values = { project: [PROJECT], statusCategory: [ticket.done ? 'Done' : 'To Do'], labels: ticket.labels }[name];
  return values && values.includes(value) === (operator === '=');
}

function routes(fake, edition, caller) {
  const isVisible = caller && !fake.hidden;
  const idOf = (person) => edition.userOf(person)[edition.idKey];
  const offered = fake.transitions ?? TRANSITIONS;
  const onIssue =
    (handle) =>
    (request, { key }) => {
      const ticket = isVisible && key.startsWith(`${PROJECT}-`) && fake.ticket(key.split('-')[1]);
      return ticket
        ? handle(ticket, request)
        : problem(404, 'Issue does not exist or you do not have permission to see it.');
    };
  const search = (query, start, usualFields, wrap) => {
    const clauses = (query.get('jql') ?? '').replace(/ ?ORDER BY .*/, '').split(' AND ');
    if (clauses.some((clause) => fits({ labels: [] }, clause) === undefined))
      return problem(400, 'Error in the JQL Query');
    const found = fake.tickets.filter((ticket) => isVisible && clauses.every((clause) => fits(ticket, clause)));
    const page = found.slice(start, start + Math.min(Number(query.get('maxResults') ?? 50), fake.pageSize));
    const issues = page.map((ticket) => issueOf(fake, edition, ticket, query.get('fields') ?? usualFields));
    return json(wrap(issues, found.length));
  };
  return {
    ...edition.searchRoutes(search),
    'GET /serverInfo': () => json({ baseUrl: SITE }),
    'GET /myself': () => (caller ? json(edition.userOf(caller)) : problem(401, 'You are not authenticated.')),
    'GET /project/:key': (_, { key }) =>
      isVisible && key === PROJECT
        ? json({ id: '1', key })
        : problem(404, `No project could be found with key '${key}'.`),
    'GET /user/assignable/search': ({ query }) => {
      const start = query.get(edition.userKey)?.toLowerCase();
      const isFound = (one) =>
        idOf(one) === query.get('accountId') ||
        (start && [emailOf(one), one.name].some((text) => text.toLowerCase().startsWith(start)));
      return isVisible ? json(fake.people.filter(isFound).map(edition.userOf)) : problem(401, 'Not permitted.');
    },
    'POST /issue': ({ body: { fields } }) => {
      const { project, issuetype, summary, description, labels } = fields;
      if (!isVisible || project?.key !== PROJECT) return problem(400, '', { project: 'valid project is required' });
      if (!['Task', 'Bug'].includes(issuetype?.name))
        return problem(400, '', { issuetype: 'Specify a valid issue type' });
      if (!summary) return problem(400, '', { summary: 'You must specify a summary of the issue.' });
      if (description && !edition.isDescription(description)) return problem(400, '', { description: 'Not valid.' });
      const { id, key } = issueOf(fake, edition, fake.relabel(fake.add({ title: summary, description }), labels));
      return json({ id, key, self: `${fake.url}${edition.api}/issue/${id}` }, 201);
    },
    'GET /issue/:key': onIssue((ticket, { query }) => json(issueOf(fake, edition, ticket, query.get('fields')))),
    'PUT /issue/:key': onIssue((ticket, { body }) => {
      for (const { add = [], remove = [] } of body.update.labels) fake.relabel(ticket, [add].flat(), [remove].flat());
      return NO_CONTENT;
    }),
    'PUT /issue/:key/assignee': onIssue((ticket, { body }) => {
      const person = fake.people.find((one) => idOf(one) === body[edition.idKey]);
      if (!person && body[edition.idKey] !== null) return problem(400, '', { assignee: 'User cannot be assigned.' });
      if (!fake.dropsAssignees) ticket.holders = person ? [person.login] : [];
      return NO_CONTENT;
    }),
    'GET /issue/:key/transitions': onIssue(() => json({ transitions: offered })),
    'POST /issue/:key/transitions': onIssue((ticket, { body }) => {
      const { to } = offered.find(({ id }) => id === body.transition?.id) ?? {};
      if (!to) return problem(400, 'The transition is not valid for this issue.');
      Object.assign(ticket, { done: to.statusCategory.key === 'done', status: to.name });
      return NO_CONTENT;
    }),
  };
}

const serviceOf = (edition) => ({
  idOf: (number) => `${PROJECT}-${number}`,
  answer(fake, request) {
    const { authorization } = request.headers;
    if (request.path === '/_edge/tenant_info') return json({ cloudId: CLOUD_ID });
    const gateway = request.path.startsWith(GATEWAY_PATH) ? GATEWAY_PATH : '';
    // With a bad token, Jira goes on as if nobody had signed in. The gateway refuses.
    const caller = fake.signedIn(
      (person) => authorization === edition.authorization(person) && (gateway || !fake.scoped),
    );
    if (gateway && !caller) return json({ code: 401, message: 'Unauthorized' }, 401);
    const reply =
      route(routes(fake, edition, caller), request, gateway + edition.api) ?? problem(404, 'No such resource.');
    if (caller || !authorization || fake.hidesLoginReason) return reply;
    return { ...reply, headers: { ...reply.headers, 'x-seraph-loginreason': 'AUTHENTICATED_FAILED' } };
  },
});

export const jiraCloud = {
  ...serviceOf(CLOUD),
  backlog: (url) => ({ type: 'jira', url, project: PROJECT, deployment: 'cloud' }),
  vars: (person) => ({ DECK_USER_JIRA: emailOf(person), DECK_TOKEN_JIRA: person.token }),
};

export const jiraDataCenter = {
  ...serviceOf(DATA_CENTER),
  backlog: (url) => ({ type: 'jira', url: `${url}/jira`, project: PROJECT, deployment: 'datacenter' }),
  vars: ({ token }) => ({ DECK_TOKEN_JIRA: token }),
};
