import * as z from 'zod';
import { commitSchema } from '@/lib/engine/hosting/clone';
import { fetchSeconds, serverSettings } from '@/lib/engine/hosting/collection-settings';
import { cloneOf } from '@/lib/engine/hosting/keeper';
import { asideSchema, isUndecided, readLedger, troubleSchema } from '@/lib/engine/hosting/ledger';
import { canSetAside } from '@/lib/engine/hosting/troubles';
import { Knowledge } from '@/lib/engine/knowledge';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { isTeamServer } from '@/lib/engine/workspace/location';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { collectProblem } from '@/lib/system/problems';
import { authorOf } from './message';

const shownAsideSchema = asideSchema.extend({ author: z.string() });
export type ShownAside = z.infer<typeof shownAsideSchema>;

export const collectionSchema = z.object({
  /** Without its credential. */
  remote: z.string().nullable(),
  branch: z.string().nullable(),
  head: commitSchema.nullable(),
  /** Null while the descriptor cannot be read. */
  edits: z.enum(['push', 'pull_request']).nullable(),
  fetch_seconds: z.number(),
  fetched_at: z.string().nullable(),
  trouble: troubleSchema.nullable(),
  can_set_aside: z.boolean(),
  /** In force on the server, and not on the remote. */
  waiting: z.array(commitSchema),
  /** How many fetched commits are not in force. */
  behind: z.number(),
  /** Newest first. */
  aside: z.array(shownAsideSchema),
});
export type Collection = z.infer<typeof collectionSchema>;

export const showCollection = defineOperation({
  name: 'collection.status',
  summary: "How the team server's clone of the collection stands, and the edits that have not reached its branch",
  roles: MAY.read,
  runs: 'records',
  input: z.object({}),
  output: collectionSchema,
  api: { route: 'GET /collection', about: 'As `deck collection status`.' },
  run: describeCollection,
});

export async function describeCollection({ env }: Context): Promise<Collection> {
  const knowledge = new Knowledge(env);
  const clone = cloneOf(knowledge);
  const { fetched_at, trouble, aside } = readLedger(knowledge.location.stateDir);
  const upstream = await clone.upstream();
  const url = upstream && (await clone.urlOf(upstream));
  const theirs = upstream && (await clone.resolve(upstream.tracking));
  const [head = null] = await clone.log('-1', 'HEAD');
  return {
    remote: url && (describeRemote(url).remote ?? url),
    branch: upstream?.branch ?? null,
    head,
    edits: collectProblem([], () => serverSettings(knowledge).edits),
    fetch_seconds: fetchSeconds(knowledge),
    fetched_at,
    trouble,
    can_set_aside: canSetAside(trouble),
    waiting: theirs ? await clone.log(`${theirs}..HEAD`) : [],
    behind: theirs ? Number(await clone.run(['rev-list', '--count', `HEAD..${theirs}`])) : 0,
    aside: aside.map((each) => ({ ...each, author: each.author.name })),
  };
}

/** For every page, so it starts no git. */
export const collectionNotices = defineOperation({
  name: 'collection.notices',
  summary: "What stops the team server's clone, and the caller's own edits that are not in force",
  roles: MAY.read,
  runs: 'records',
  input: z.object({}),
  output: z.object({ trouble: troubleSchema.nullable(), own: z.array(shownAsideSchema) }),
  run({ env, knowledge, actor }) {
    if (!isTeamServer(env)) return { trouble: null, own: [] };
    const { trouble, aside } = readLedger(knowledge.location.stateDir);
    const own = aside.filter((each) => isUndecided(each) && each.author.email === authorOf(actor).email);
    return { trouble, own: own.map((each) => ({ ...each, author: each.author.name })) };
  },
});
