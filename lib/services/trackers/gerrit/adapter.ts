import * as z from 'zod';
import type { Account, Ticket } from '@/lib/engine/board/ticket';
import type { ConfigOf } from '@/lib/engine/workspace/tracker-config';
import { Connection } from '@/lib/services/http/connection';
import { unlessAbsent } from '@/lib/services/http/failure';
import { baseUrl, basicAuthorization } from '@/lib/services/http/service';
import { type Adapter, PAGE_SIZE } from '@/lib/services/trackers/adapter';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';

// Gerrit has no assignee, so a hashtag holds the claim.
const CLAIM = 'claimed-by-';
const DETAILS = ['DETAILED_ACCOUNTS', 'CURRENT_REVISION', 'CURRENT_COMMIT'];

const accountSchema = z.object({
  _account_id: z.number(),
  name: z.string().optional(),
  username: z.string().optional(),
});

const changeSchema = z.object({
  _number: z.number(),
  project: z.string(),
  subject: z.string(),
  status: z.string(),
  owner: accountSchema,
  hashtags: z.array(z.string()).default([]),
  revisions: z.record(z.string(), z.object({ commit: z.object({ message: z.string() }).optional() })).default({}),
  _more_changes: z.boolean().optional(),
});

const accountOf = (name: string): Account => ({ id: name, name });

export function connect(config: ConfigOf<'gerrit'>, env: Environment): Adapter {
  const base = baseUrl(config.url, 'gerrit');
  const connection = new Connection(
    {
      name: 'Gerrit',
      base,
      token: { type: 'gerrit', hosts: [base.hostname], command: config.token_command, user: config.user },
      timeoutSeconds: config.timeout,
      authorize: (credential) => basicAuthorization(credential, 'gerrit'),
      jsonPrefix: ")]}'",
    },
    env,
  );
  const tag = (id: string, action: 'add' | 'remove', hashtags: string[]): Promise<unknown> =>
    connection.write('POST', `/a/changes/${id}/hashtags`, { [action]: hashtags });
  const claimTag = ({ id }: Account): string => `${CLAIM}${id}`;
  const me = async (): Promise<Account> => {
    const self = await connection.read(accountSchema, '/a/accounts/self');
    return accountOf(self.username ?? String(self._account_id));
  };

  return {
    connection,
    async *pages() {
      for (let start = 0, more = true; more; ) {
        const query = { q: config.query ?? 'status:open', n: PAGE_SIZE, S: start, o: DETAILS };
        const changes = await connection.read(z.array(changeSchema), '/a/changes/', query);
        start += changes.length;
        more = changes.at(-1)?._more_changes === true;
        yield { tickets: changes.map((change) => ticketOf(change, connection)), more };
      }
    },
    async get(id) {
      const change = await unlessAbsent(connection.read(changeSchema, `/a/changes/${id}`, { o: DETAILS }));
      return change && ticketOf(change, connection);
    },
    // A number names no project. All that can be known is that this is Gerrit, and that it takes the token.
    async checkVisible() {
      await me();
    },
    me,
    async accountsNamed(_id, who) {
      if (!who.includes(',')) return [accountOf(who)];
      const message = `Gerrit keeps a claim in a hashtag, which cannot hold the comma in "${who}".`;
      throw new DeckError('invalid_input', message, 'Give their user name.');
    },
    assignReplaces: false,
    assign: (id, account) => tag(id, 'add', [claimTag(account)]),
    unassign: (id, leaving) => tag(id, 'remove', leaving.map(claimTag)),
    setLabel: (id, label, present) => tag(id, present ? 'add' : 'remove', [label]),
  };
}

function ticketOf(change: z.output<typeof changeSchema>, connection: Connection): Ticket {
  const segments = change.project.split('/');
  const message = Object.values(change.revisions)[0]?.commit?.message ?? '';
  return {
    id: String(change._number),
    title: change.subject,
    body: message.split('\n\n').slice(1).join('\n\n').trim(),
    done: change.status === 'MERGED' || change.status === 'ABANDONED',
    holders: change.hashtags.filter((tag) => tag.startsWith(CLAIM)).map((tag) => accountOf(tag.slice(CLAIM.length))),
    author: change.owner.name ?? change.owner.username ?? null,
    labels: change.hashtags,
    components: segments.slice(-1),
    url: connection.url(`/c/${segments.map(encodeURIComponent).join('/')}/+/${change._number}`),
    kind: 'change',
  };
}
