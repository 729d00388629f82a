import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { Connection } from '@/lib/services/http/connection';
import { ServiceError, unlessAbsent } from '@/lib/services/http/failure';
import { addressOf, baseUrl, basicAuthorization } from '@/lib/services/http/service';
import { userVariable } from '@/lib/services/http/token';
import { type Adapter, PAGE_SIZE, type Page, sameName } from '@/lib/services/trackers/adapter';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { adfSchema, adfToMarkdown, markdownToAdf, markdownToWiki, wikiToMarkdown } from './markup';

const CLOUD_HOST = /\.(atlassian\.net|atlassian\.com|jira\.com)$/;
const ACCOUNT_ID = /^([0-9a-f]{24}|\w+:[\w:-]+)$/;
const keySchema = z.object({ key: z.string() });

const person = { displayName: z.string(), emailAddress: z.string().nullish() };

/** Cloud knows people by `accountId`, Data Center by `name`. */
const userSchema = z
  .union([z.object({ accountId: z.string(), ...person }), z.object({ name: z.string(), ...person })])
  .transform((user) => ({
    account: { id: 'accountId' in user ? user.accountId : user.name, name: user.displayName } satisfies Account,
    email: user.emailAddress || null,
  }));
type User = z.output<typeof userSchema>;

const statusSchema = z.object({ name: z.string(), statusCategory: z.object({ key: z.string() }) });

const FIELDS = 'summary,description,status,assignee,labels,components';

const issueSchema = z.object({
  key: z.string(),
  fields: z.object({
    summary: z.string(),
    description: z.union([z.string().transform(wikiToMarkdown), adfSchema.transform(adfToMarkdown)]).nullish(),
    status: statusSchema,
    assignee: userSchema.nullish(),
    labels: z.array(z.string()).nullish(),
    components: z.array(z.object({ name: z.string() })).nullish(),
  }),
});
type Issue = z.output<typeof issueSchema>;

const cloudPageSchema = z.object({ issues: z.array(issueSchema), nextPageToken: z.string().nullish() });
const dataCenterPageSchema = z.object({ issues: z.array(issueSchema), total: z.number() });

const transitionsSchema = z.object({
  transitions: z.array(z.object({ id: z.string(), name: z.string(), to: statusSchema })),
});
type Transition = z.output<typeof transitionsSchema>['transitions'][number];

/** Only Cloud pairs a token with a user, so a user means Cloud under a company's own domain too. */
export function deploymentOf(config: ConfigOf<'jira'>, env: Environment): 'cloud' | 'datacenter' {
  const looksLikeCloud = CLOUD_HOST.test(new URL(config.url).hostname) || config.user || env.vars[userVariable('jira')];
  return config.deployment ?? (looksLikeCloud ? 'cloud' : 'datacenter');
}

export function connect(config: ConfigOf<'jira'>, env: Environment): Adapter {
  const site = baseUrl(config.url, 'jira');
  const isCloud = deploymentOf(config, env) === 'cloud';
  const connection = new Connection(
    {
      name: isCloud ? 'Jira Cloud' : 'Jira Data Center',
      base: new URL(`${addressOf(site)}/rest/api/${isCloud ? 3 : 2}`),
      token: { type: 'jira', hosts: [site.hostname], command: config.token_command, user: config.user },
      timeoutSeconds: config.timeout,
      authorize: (credential) =>
        isCloud ? basicAuthorization(credential, 'jira') : { authorization: `Bearer ${credential.token}` },
      isSignedOut: ({ headers }) =>
        /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/.test(headers.get('x-seraph-loginreason') ?? ''),
    },
    env,
  );
  let resolving: Promise<JiraEndpoint> | undefined;
  const endpoint = (): Promise<JiraEndpoint> => {
    resolving ??= resolveEndpoint(site, connection);
    return resolving;
  };
  const read: Connection['read'] = async (...request) => (await endpoint()).api.read(...request);
  const write: Connection['write'] = async (...request) => (await endpoint()).api.write(...request);
  const toTickets = (issues: readonly Issue[]): Promise<Ticket[]> =>
    endpoint().then(({ site }) => issues.map((issue) => ticketOf(issue, site)));
  const me = async (): Promise<Account> => (await endpoint()).me ?? (await read(userSchema, '/myself')).account;
  const setHolder = (id: string, holder: string | null): Promise<unknown> =>
    write('PUT', `/issue/${id}/assignee`, { [isCloud ? 'accountId' : 'name']: holder });
  const checkProject = (key: string): Promise<unknown> => read(keySchema, `/project/${encodeURIComponent(key)}`);

  const jql = config.jql ?? `project = ${JSON.stringify(config.project)} AND statusCategory != Done ORDER BY key ASC`;
  const search = { jql, fields: FIELDS, maxResults: PAGE_SIZE };

  async function* cloudPages(): AsyncGenerator<Page> {
    let nextPageToken: string | undefined;
    do {
      const page = await read(cloudPageSchema, '/search/jql', { ...search, nextPageToken });
      nextPageToken = page.nextPageToken || undefined;
      yield { tickets: await toTickets(page.issues), more: nextPageToken !== undefined };
    } while (nextPageToken);
  }

  async function* dataCenterPages(): AsyncGenerator<Page> {
    for (let startAt = 0, more = true; more; ) {
      const { issues, total } = await read(dataCenterPageSchema, '/search', { ...search, startAt });
      startAt += issues.length;
      more = issues.length > 0 && startAt < total;
      yield { tickets: await toTickets(issues), more, partial: !more && startAt < total };
    }
  }

  return {
    connection,
    async *pages() {
      // To an expired token, or about a hidden project, a search can answer 200 and no issues.
      await me();
      if (config.project && !config.jql) await checkProject(config.project);
      yield* isCloud ? cloudPages() : dataCenterPages();
    },
    async get(id) {
      const issue = await unlessAbsent(read(issueSchema, `/issue/${id}`, { fields: FIELDS }));
      return issue && ticketOf(issue, (await endpoint()).site);
    },
    async checkVisible(id) {
      await me();
      await checkProject(id.replace(/-\d+$/, ''));
    },
    me,
    async accountsNamed(issueKey, who) {
      const cloudKey = ACCOUNT_ID.test(who) ? 'accountId' : 'query';
      const query = { issueKey, [isCloud ? cloudKey : 'username']: who, maxResults: PAGE_SIZE };
      return accountsCalled(who, await read(z.array(userSchema), '/user/assignable/search', query));
    },
    assignReplaces: true,
    assign: (id, account) => setHolder(id, account.id),
    unassign: (id) => setHolder(id, null),
    setLabel: (id, label, present) =>
      write('PUT', `/issue/${id}`, { update: { labels: [{ [present ? 'add' : 'remove']: label }] } }),
    async close({ id }) {
      const { transitions } = await read(transitionsSchema, `/issue/${id}/transitions`);
      const chosen = closingTransition(id, transitions, config.done_transition);
      await write('POST', `/issue/${id}/transitions`, { transition: { id: chosen.id } });
    },
    async create({ title, body, labels }) {
      if (!config.project) {
        throw new DeckError('refused', 'This Jira source names no project to create in.', 'Add "project:" to it.');
      }
      // Jira refuses a field that is not on the project's form, even an empty one.
      const fields = {
        project: { key: config.project },
        issuetype: { name: config.issue_type ?? 'Task' },
        summary: title,
        ...(body.trim() && { description: isCloud ? markdownToAdf(body) : markdownToWiki(body) }),
        ...(labels.length > 0 && { labels }),
      };
      return connection.parse(keySchema, await write('POST', '/issue', { fields })).key;
    },
  };
}

const GATEWAY = 'https://api.atlassian.com/ex/jira';
const GATEWAY_PATH = /^\/ex\/jira\/[\w-]+$/;
/** The sites whose tokens are Atlassian's own, and so may go to its gateway. */
const ATLASSIAN_SITE = /\.(atlassian\.net|jira\.com)$/;

interface JiraEndpoint {
  /** Where the token is accepted. */
  api: Connection;
  /** Where people open issues. */
  site: string;
  /** Whose token it is, where finding the address showed that. */
  me?: Account;
}

/**
 * A token with scopes works only at Atlassian's gateway. Nothing in a token tells its kind, and one source serves each
 * person's token, so the gateway is tried when the site refuses.
 */
async function resolveEndpoint(given: URL, connection: Connection): Promise<JiraEndpoint> {
  if (GATEWAY_PATH.test(given.pathname)) {
    const { baseUrl } = await connection.read(z.object({ baseUrl: z.url({ protocol: /^https?$/ }) }), '/serverInfo');
    return { api: connection, site: addressOf(new URL(baseUrl)) };
  }
  const site = addressOf(given);
  if (!ATLASSIAN_SITE.test(given.hostname)) return { api: connection, site };
  const signIn = async (api: Connection): Promise<JiraEndpoint> => ({
    ...{ api, site },
    me: (await api.read(userSchema, '/myself')).account,
  });
  try {
    return await signIn(connection);
  } catch (error) {
    if (!(error instanceof ServiceError && error.facts.status === 401)) throw error;
    // Without the token, which the site would refuse here too.
    const tenant = connection.at(new URL(given.origin), { authorize: () => ({}) });
    const { cloudId } = await tenant
      .read(z.object({ cloudId: z.string().regex(/^[\w-]+$/) }), '/_edge/tenant_info')
      .catch(() => Promise.reject(error));
    return signIn(connection.at(new URL(`${GATEWAY}/${cloudId}/rest/api/3`)));
  }
}

const PLAINLY_DONE = ['Done', 'Resolved', 'Closed'];

/** Jira searches by prefix, so "ana" also finds Anatole. Only a whole name counts, the most exact kind first. */
function accountsCalled(who: string, users: readonly User[]): Account[] {
  const kinds: ((user: User) => boolean)[] = [
    ({ account, email }) => sameName(account.id, who) || sameName(email ?? '', who),
    ({ account }) => sameName(account.name, who),
    ({ account, email }) => [email?.split('@')[0] ?? '', ...account.name.split(' ')].some((one) => sameName(one, who)),
    // Jira matches an address even where it hides it.
    ({ email }) => email === null && /@.+\../.test(who),
  ];
  const matches = kinds.map((kind) => users.filter(kind)).find(({ length }) => length > 0) ?? [];
  return matches.map(({ account }) => account);
}

/** "Won't do" is in the category "done" too, so that alone does not say which transition means finished. */
function closingTransition(id: string, offered: readonly Transition[], wanted: string | undefined): Transition {
  const closing = offered.filter(({ to }) => to.statusCategory.key === 'done');
  const matching = (wanted ? [wanted] : PLAINLY_DONE).flatMap((name) => [
    closing.filter((one) => sameName(one.name, name)),
    closing.filter((one) => sameName(one.to.name, name)),
  ]);
  const [chosen, second] = matching.find(({ length }) => length > 0) ?? [];
  if (chosen && !second) return chosen;
  if (closing.length === 0) {
    const next = 'Move it on in Jira, or check that the token may make transitions.';
    throw new DeckError('refused', `Jira offers no transition that closes ${id} from its present status.`, next);
  }
  const names = listOf(closing.map(({ name }) => `"${name}"`));
  const message = `deck cannot tell which transition finishes ${id}: Jira offers ${names}.`;
  throw new DeckError('refused', message, 'Name it in the source\'s "done_transition".');
}

function ticketOf({ key, fields }: Issue, site: string): Ticket {
  return {
    id: key,
    title: fields.summary,
    body: fields.description ?? '',
    done: fields.status.statusCategory.key === 'done',
    holders: fields.assignee ? [fields.assignee.account] : [],
    author: null,
    labels: fields.labels ?? [],
    components: fields.components?.map(({ name }) => name) ?? [],
    url: `${site}/browse/${encodeURIComponent(key)}`,
    kind: 'issue',
  };
}
