import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { Connection } from '@/lib/services/http/connection';
import { unlessAbsent } from '@/lib/services/http/failure';
import { addressOf, baseUrl, basicAuthorization } from '@/lib/services/http/service';
import { userVariable } from '@/lib/services/http/token';
import { type Adapter, PAGE_SIZE, type Page } from '@/lib/services/trackers/adapter';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type Reached, reach } from './address';
import { accountsCalled, closingTransition } from './choose';
import { markdownToAdf, markdownToWiki } from './from-markdown';
import {
  cloudPageSchema,
  dataCenterPageSchema,
  FIELDS,
  type Issue,
  issueSchema,
  ticketOf,
  transitionsSchema,
  userSchema,
} from './schema';

const CLOUD_HOST = /\.(atlassian\.net|atlassian\.com|jira\.com)$/;
const ACCOUNT_ID = /^([0-9a-f]{24}|\w+:[\w:-]+)$/;
const keySchema = z.object({ key: z.string() });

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
  let reaching: Promise<Reached> | undefined;
  const reached = (): Promise<Reached> => {
    reaching ??= reach(site, connection);
    return reaching;
  };
  const read: Connection['read'] = async (...request) => (await reached()).api.read(...request);
  const write: Connection['write'] = async (...request) => (await reached()).api.write(...request);
  const toTickets = (issues: readonly Issue[]): Promise<Ticket[]> =>
    reached().then(({ site }) => issues.map((issue) => ticketOf(issue, site)));
  const me = async (): Promise<Account> => (await reached()).me ?? (await read(userSchema, '/myself')).account;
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
      return issue && ticketOf(issue, (await reached()).site);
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
