import { API_PATH, repositoryOf, userOf } from './github-shapes';
import { json, NO_CONTENT, pageOf } from './server';

// Live state on each of `repos`: `statuses` of `{ sha, context, state, description?, target_url? }`, oldest first;
// `checkRuns` of `{ sha, name, status?, conclusion?, run?, app?, runner? }`; and `comments` of `{ number, body, login? }`.
// A check's `run` is the id of one of `workflowRuns`, each `{ id, sha, workflow, event?, status?, conclusion?,
// started? }`, and is its suite. Without one it has a suite of its own.
// With `readOnly`, every write is refused, as for the token of a fork's pull request. `denied` lists the rights that
// the token lacks, of `checks`, `statuses` and `actions`. A person's `association` and `permission` are theirs everywhere.

const TIME = '2026-01-02T03:04:05Z';
const TIMES = { created_at: TIME, updated_at: TIME };
const refusal = (status, message) => json({ message, documentation_url: 'https://docs.github.com/rest' }, status);
const NOT_FOUND = refusal(404, 'Not Found');

function routesOf(fake, name, caller) {
  const repo = fake.repos[name];
  for (const list of ['statuses', 'checkRuns', 'workflowRuns', 'comments']) repo[list] ??= [];
  const url = `${fake.url}${API_PATH}/repos/${name}`;
  const write = (handle) => (request, parts) =>
    repo.readOnly ? refusal(403, 'Resource not accessible by integration') : handle(request.body, parts);
  const needs = (right, handle) => (request, parts) =>
    repo.denied?.includes(right)
      ? refusal(403, 'Resource not accessible by personal access token')
      : handle(request, parts);
  const page = (request, all, shape, wrap = (items) => items) => {
    const { items, headers } = pageOf(fake, request, all, 30);
    return json(wrap(items.map(shape)), 200, headers);
  };

  const statusOf = (status) => {
    const { context, state, description = null, target_url = null } = status;
    const id = repo.statuses.indexOf(status) + 1;
    return { id, node_id: `SC_${id}`, url, avatar_url: null, context, state, description, target_url, ...TIMES };
  };
  const appOf = (slug) => ({
    ...{
      id: slug.length,
      node_id: 'A_1',
      slug,
      name: slug,
      owner: userOf(fake, 'github'),
      description: null,
      ...TIMES,
    },
    ...{ external_url: url, html_url: url, permissions: {}, events: [] },
  });
  const workflowRunOf = ({ id, sha, workflow, event = 'pull_request', status, conclusion = null, started = TIME }) => ({
    ...{ id, node_id: `WR_${id}`, check_suite_id: id, workflow_id: workflow, run_number: id, event, conclusion },
    ...{ status: status ?? (conclusion ? 'completed' : 'in_progress'), run_started_at: started, ...TIMES },
    ...{
      head_sha: sha,
      head_branch: null,
      head_commit: null,
      display_title: '',
      path: `.github/workflows/${workflow}.yml`,
      url,
    },
    html_url: `${fake.url}/actions/runs/${id}`,
    ...{ repository: repositoryOf(fake, name), head_repository: repositoryOf(fake, name), pull_requests: [] },
    ...Object.fromEntries(
      'jobs logs check_suite cancel rerun artifacts workflow'.split(' ').map((part) => [`${part}_url`, url]),
    ),
  });
  const checkRunOf = (run) => {
    const { sha, name, conclusion = null, status = conclusion ? 'completed' : 'in_progress' } = run;
    const id = repo.checkRuns.indexOf(run) + 1;
    return {
      ...{
        id,
        node_id: `CR_${id}`,
        head_sha: sha,
        name,
        status,
        conclusion,
        external_id: null,
        app: appOf(run.app ?? 'github-actions'),
      },
      ...{
        url,
        html_url: `${fake.url}/runs/${id}`,
        details_url: null,
        check_suite: { id: run.run ?? 9000 + id },
        pull_requests: [],
      },
      ...{ started_at: TIME, completed_at: conclusion && TIME },
      output: { title: null, summary: null, text: null, annotations_count: 0, annotations_url: url },
    };
  };
  const jobOf = (run) => {
    const { id, node_id, head_sha, name, status, conclusion, html_url, started_at, completed_at } = checkRunOf(run);
    return {
      ...{ id, node_id, head_sha, name, status, conclusion, html_url, started_at, completed_at, created_at: TIME },
      ...{ run_id: run.run, url, run_url: url, check_run_url: url, labels: [], workflow_name: null, head_branch: null },
      ...{ runner_name: run.runner ?? null, runner_id: null, runner_group_id: null, runner_group_name: null },
    };
  };
  const commentOf = ({ id, number, body, login = 'ana' }) => ({
    ...{ id, node_id: `IC_${id}`, url, html_url: url, issue_url: `${url}/issues/${number}`, body, ...TIMES },
    user: { ...userOf(fake, login), type: login.endsWith('[bot]') ? 'Bot' : 'User' },
    author_association: fake.person(login) ? (fake.person(login).association ?? 'MEMBER') : 'NONE',
  });
  const onComment = (handle) =>
    write((body, { id }) => {
      const comment = repo.comments.find((each) => each.id === Number(id));
      return comment ? handle(comment, body) : NOT_FOUND;
    });
  const tooLong = ({ body }) => body.length > 65_536 && refusal(422, 'Body is too long (maximum is 65536 characters)');

  return {
    [`POST /repos/${name}/statuses/:sha`]: write((body, { sha }) => {
      if (body.description?.length > 140) return refusal(422, 'description is too long (maximum is 140 characters)');
      repo.statuses.push({ sha, ...body });
      return json({ ...statusOf(repo.statuses.at(-1)), creator: userOf(fake, 'ana') }, 201);
    }),
    [`GET /repos/${name}/commits/:sha/status`]: needs('statuses', (request, { sha }) => {
      const own = repo.statuses.filter((status) => status.sha === sha);
      const latest = [...new Map(own.map((status) => [status.context, status])).values()];
      const has = (...states) => latest.some(({ state }) => states.includes(state));
      const state = has('error', 'failure') ? 'failure' : has('pending') || !has('success') ? 'pending' : 'success';
      const facts = { state, sha, url, commit_url: url, total_count: latest.length };
      return page(request, latest, statusOf, (statuses) => ({
        ...facts,
        statuses,
        repository: repositoryOf(fake, name),
      }));
    }),
    [`GET /repos/${name}/commits/:sha/check-runs`]: needs('checks', (request, { sha }) => {
      // "latest" holds within a suite.
      const isRedone = (run, at) =>
        run.run && repo.checkRuns.slice(at + 1).some((each) => each.run === run.run && each.name === run.name);
      const own = repo.checkRuns.filter((run, at) => run.sha === sha && !isRedone(run, at));
      return page(request, own, checkRunOf, (check_runs) => ({ total_count: own.length, check_runs }));
    }),
    [`GET /repos/${name}/actions/runs`]: needs('actions', (request) => {
      const own = repo.workflowRuns.filter(({ sha }) => sha === request.query.get('head_sha')).toReversed();
      return page(request, own, workflowRunOf, (workflow_runs) => ({ total_count: own.length, workflow_runs }));
    }),
    [`GET /repos/${name}/actions/runs/:id/jobs`]: needs('actions', (request, { id }) => {
      const own = repo.checkRuns.filter(({ run }) => run === Number(id));
      return page(request, own, jobOf, (jobs) => ({ total_count: own.length, jobs }));
    }),
    [`GET /repos/${name}/collaborators/:login/permission`]: (_, { login }) => {
      const { permission = 'write' } = fake.person(login) ?? { permission: 'read' };
      return json({ permission, role_name: permission, user: null });
    },
    [`GET /repos/${name}/issues/:number/comments`]: (request, { number }) =>
      page(
        request,
        repo.comments.filter((comment) => comment.number === Number(number)),
        commentOf,
      ),
    [`POST /repos/${name}/issues/:number/comments`]: write((body, { number }) => {
      if (tooLong(body)) return tooLong(body);
      fake.lastComment = (fake.lastComment ?? 1000) + 1;
      repo.comments.push({
        id: fake.lastComment,
        number: Number(number),
        body: body.body,
        login: fake.appToken ? 'deck[bot]' : caller.login,
      });
      return json(commentOf(repo.comments.at(-1)), 201);
    }),
    [`PATCH /repos/${name}/issues/comments/:id`]: onComment(
      (comment, body) => tooLong(body) || json(commentOf(Object.assign(comment, { body: body.body }))),
    ),
    [`DELETE /repos/${name}/issues/comments/:id`]: onComment((comment) => {
      repo.comments.splice(repo.comments.indexOf(comment), 1);
      return NO_CONTENT;
    }),
  };
}

export const checkRoutes = (fake, caller) =>
  Object.assign({}, ...Object.keys(fake.repos ?? {}).map((name) => routesOf(fake, name, caller)));
