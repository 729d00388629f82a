import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { Connection } from '@/lib/services/http/connection';
import { unlessAbsent } from '@/lib/services/http/failure';
import { addressOf, baseUrl, nextLink } from '@/lib/services/http/service';
import { type Adapter, PAGE_SIZE, webUrl } from '@/lib/services/trackers/adapter';
import type { Environment } from '@/lib/system/environment';

const NOBODY = 0;

const userSchema = z
  .object({ id: z.number(), username: z.string() })
  .transform(({ id, username }): Account => ({ id: String(id), name: username }));

const issueSchema = z
  .object({
    iid: z.number(),
    title: z.string(),
    description: z.string().nullish(),
    state: z.string(),
    assignees: z.array(userSchema),
    labels: z.array(z.string()),
    web_url: webUrl,
  })
  .transform(
    (issue): Ticket => ({
      id: `#${issue.iid}`,
      title: issue.title,
      body: issue.description ?? '',
      done: issue.state === 'closed',
      holders: issue.assignees,
      author: null,
      labels: issue.labels,
      components: [],
      url: issue.web_url,
      kind: 'issue',
    }),
  );

export function connect(config: ConfigOf<'gitlab'>, env: Environment): Adapter {
  const site = baseUrl(config.url ?? 'https://gitlab.com', 'gitlab');
  const connection = new Connection(
    {
      name: 'GitLab',
      base: new URL(`${addressOf(site).replace(/\/api\/v4$/, '')}/api/v4`),
      token: { type: 'gitlab', hosts: [site.hostname], command: config.token_command },
      timeoutSeconds: config.timeout,
      authorize: ({ token }) => ({ 'private-token': token }),
      readsWithoutToken: true,
    },
    env,
  );
  const project = `/projects/${encodeURIComponent(config.project.replace(/%2F/gi, '/'))}`;
  const issue = (id: string): string => `${project}/issues/${id.slice(1)}`;
  const update = (id: string, change: object): Promise<unknown> => connection.write('PUT', issue(id), change);
  const setHolders = (id: string, accounts: readonly Account[]): Promise<unknown> =>
    update(id, { assignee_ids: accounts.length > 0 ? accounts.map((one) => Number(one.id)) : [NOBODY] });

  return {
    connection,
    async *pages() {
      const filter = { state: config.state ?? 'opened', labels: config.labels?.join(',') || undefined };
      const pageAt = (page: string): string =>
        connection.url(`${project}/issues`, {
          ...filter,
          order_by: 'created_at',
          sort: 'asc',
          per_page: PAGE_SIZE,
          page,
        });
      let url: string | undefined = pageAt('1');
      while (url) {
        const { data, headers } = await connection.send(url);
        // The number first: behind a proxy, the link may name GitLab's inner address.
        const page = headers.get('x-next-page');
        url = page ? pageAt(page) : nextLink(headers.get('link'));
        yield { tickets: connection.parse(z.array(issueSchema), data), more: url !== undefined };
      }
    },
    get: (id) => unlessAbsent(connection.read(issueSchema, issue(id))),
    async checkVisible() {
      await connection.read(z.array(issueSchema), `${project}/issues`, { per_page: 1 });
    },
    me: () => connection.read(userSchema, '/user'),
    accountsNamed: (_id, username) => connection.read(z.array(userSchema), '/users', { username }),
    assignReplaces: true,
    assign: (id, account) => setHolders(id, [account]),
    unassign: (id, _leaving, staying) => setHolders(id, staying),
    setLabel: (id, label, present) => update(id, { [present ? 'add_labels' : 'remove_labels']: label }),
    close: ({ id }) => update(id, { state_event: 'close' }),
    async create({ title, body, labels }) {
      // GitLab would run a line such as "/close" as a command.
      const description = body.replace(/^\/(?=\w+(\s|$))/gm, '\\/');
      const made = await connection.write('POST', `${project}/issues`, {
        title,
        description,
        labels: labels.join(','),
      });
      return connection.parse(issueSchema, made).id;
    },
  };
}
