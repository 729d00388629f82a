import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { cloneOf, commitSchema } from '@/lib/engine/hosting/clone';
import {
  asideBranchSchema,
  canSetAside,
  isUndecided,
  readCloneState,
  troubleSchema,
} from '@/lib/engine/hosting/clone-state';
import { fetchSeconds, serverSettings } from '@/lib/engine/hosting/settings';
import { Knowledge } from '@/lib/engine/knowledge';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { isTeamServer } from '@/lib/engine/workspace/location';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { collectProblem } from '@/lib/system/problems';
import { authorOf } from './collection-edit';
import { syncClone } from './collection-sync';

const asideViewSchema = asideBranchSchema.extend({ author: z.string() });
export type AsideView = z.infer<typeof asideViewSchema>;

const collectionSchema = z.object({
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
  aside: z.array(asideViewSchema),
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

async function describeCollection({ env }: Context): Promise<Collection> {
  const knowledge = new Knowledge(env);
  const clone = cloneOf(knowledge);
  const { fetched_at, trouble, aside } = readCloneState(knowledge.location.stateDir);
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
  output: z.object({ trouble: troubleSchema.nullable(), own: z.array(asideViewSchema) }),
  run({ env, knowledge, actor }) {
    if (!isTeamServer(env)) return { trouble: null, own: [] };
    const { trouble, aside } = readCloneState(knowledge.location.stateDir);
    const own = aside.filter((each) => isUndecided(each) && each.author.email === authorOf(actor).email);
    return { trouble, own: own.map((each) => ({ ...each, author: each.author.name })) };
  },
});

export const fetchCollection = defineOperation({
  name: 'collection.fetch',
  summary: 'Have the team server fetch the collection now, and push the edits that wait',
  roles: MAY.sendEvidence,
  action: 'have the server fetch the collection',
  runs: 'records',
  input: z.object({}),
  output: collectionSchema,
  api: {
    route: 'POST /collection/fetch',
    about: "As `deck collection fetch`. The collection's own pipeline can call it after each push.",
  },
  form: true,
  async run(context) {
    await syncClone(context);
    return describeCollection(context);
  },
});

export const setAsideEdits = defineOperation({
  name: 'collection.set_aside',
  summary: "Move what stops the team server's clone to a branch, so that it follows the remote again",
  roles: MAY.decide,
  action: "set the server's edits aside",
  runs: 'records',
  input: z.object({}),
  output: collectionSchema,
  api: { route: 'POST /collection/set-aside', about: 'As `deck collection set-aside`.' },
  form: true,
  audit: { intent: () => ({ subject: 'collection' }), outcome: ({ aside }) => ({ branch: aside[0]?.branch }) },
  wording: {
    verb: ['set aside', 'set aside'],
    object: ({ get }) => `what the team server could not push${clause(', on the branch ', get('branch'))}`,
  },
  async run(context) {
    await syncClone(context, async (locked) => {
      const { trouble } = locked.state;
      if (!locked.upstream || !canSetAside(trouble)) {
        await locked.save();
        const message = `Nothing was set aside. ${trouble?.message ?? 'The clone agrees with its remote.'}`;
        throw new DeckError('refused', message, trouble?.next ?? '"deck collection" shows how it stands.');
      }
      await locked.setAside(locked.upstream, authorOf(context.actor));
      await locked.sync();
    });
    return describeCollection(context);
  },
});
