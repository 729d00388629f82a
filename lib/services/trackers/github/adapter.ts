import * as z from 'zod';
import type { Account } from '@/lib/engine/board/ticket';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { GitHubClient } from '@/lib/services/github/client';
import { ServiceError, unlessAbsent } from '@/lib/services/http/failure';
import type { Adapter } from '@/lib/services/trackers/adapter';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { listPages, searchPages } from './pages';
import { issueSchema, userSchema } from './schema';

export function connect(config: ConfigOf<'github'>, env: Environment): Adapter {
  const settings = { api: config.api ?? config.url, tokenCommand: config.token_command };
  const client = new GitHubClient({ ...settings, timeoutSeconds: config.timeout }, env);
  const { issues, repos, users } = client.rest;
  const [owner = '', repo = ''] = config.repo.split('/');
  const at = (id: string): { owner: string; repo: string; issue_number: number } => ({
    owner,
    repo,
    issue_number: Number(id.slice(1)),
  });
  const logins = (accounts: readonly Account[]): string[] => accounts.map(({ id }) => id);

  return {
    connection: client.connection,
    pages: () => (config.query ? searchPages(client, config) : listPages(client, config)),
    get: (id) => unlessAbsent(client.read(issueSchema, issues.get(at(id)))),
    async checkVisible() {
      const { has_issues } = await client.read(z.object({ has_issues: z.boolean() }), repos.get({ owner, repo }));
      if (has_issues || config.include === 'pulls') return;
      throw new DeckError('unavailable', `Issues are turned off in ${config.repo}.`, 'Turn them on in its settings.');
    },
    me: () =>
      client.read(userSchema, users.getAuthenticated()).catch((error: unknown) => {
        // An app's token, such as that of a workflow, is valid and is nobody's.
        if (error instanceof ServiceError && error.facts.status === 403) return null;
        throw error;
      }),
    async accountsNamed(_id, who) {
      if (!/^[\w-]+(\[bot\])?$/.test(who)) return [];
      if (!(await unlessAbsent(issues.checkUserCanBeAssigned({ owner, repo, assignee: who })))) return [];
      return [await client.read(userSchema, users.getByUsername({ username: who }))];
    },
    assignReplaces: false,
    assign: (id, account) => issues.addAssignees({ ...at(id), assignees: [account.id] }),
    unassign: (id, leaving) => issues.removeAssignees({ ...at(id), assignees: logins(leaving) }),
    setLabel: (id, name, present) =>
      present ? issues.addLabels({ ...at(id), labels: [name] }) : unlessAbsent(issues.removeLabel({ ...at(id), name })),
    async close({ id, kind, url }) {
      if (kind === 'pull') {
        const message = `${id} is a pull request: to close it would throw its work away.`;
        throw new DeckError('refused', message, `Merge it at ${url ?? 'GitHub'}`);
      }
      await issues.update({ ...at(id), state: 'closed', state_reason: 'completed' });
    },
    create: async (draft) => {
      const { title, body, labels } = draft;
      return (await client.read(issueSchema, issues.create({ owner, repo, title, body, labels }))).id;
    },
  };
}
