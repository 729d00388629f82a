import { makeBadge } from 'badge-maker';
import * as z from 'zod';
import { dropBadgeKey, ensureBadgeKey, taskOfBadge } from '@/db/queries/bundles';
import { VERDICT_WORDS } from '@/lib/engine/bundles/words';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError, explainSystemError, isDeckError } from '@/lib/system/errors';
import { newSecret } from '@/lib/system/secrets';
import { runningAddress } from '@/lib/system/server-address';
import { showBundle } from './show';

const badgeSchema = z.object({ task: z.string(), state: z.enum([...verdictSchema.shape.state.options, 'unknown']) });
export type Badge = z.infer<typeof badgeSchema>;

const ofTask = z.object({ task: taskInput });
const audit = { intent: ({ task }: { task: string }) => ({ task, subject: task }) };

const SVG = 'image/svg+xml';

/** Only a plain READY is green. */
const COLORS: Record<Badge['state'], string> = {
  ready: 'brightgreen',
  ready_with_waivers: 'orange',
  pending: 'grey',
  not_ready: 'red',
  unknown: 'lightgrey',
};

function badgeImage({ task, state }: Badge): Response {
  const message = state === 'unknown' ? 'unknown' : VERDICT_WORDS[state];
  return new Response(makeBadge({ label: task, message, color: COLORS[state] }), {
    // An image proxy, such as GitHub's, would go on showing an earlier green.
    headers: { 'content-type': `${SVG}; charset=utf-8`, 'cache-control': 'no-cache, no-store, max-age=0' },
  });
}

export const showBadge = defineOperation({
  name: 'badges.show',
  summary: "A task's verdict as a badge",
  roles: MAY.read,
  runs: 'checkout',
  input: ofTask,
  output: badgeSchema,
  api: { route: 'GET /bundles/{task}/badge', reply: badgeImage, produces: SVG },
  run: (context, { task }) => badgeOf(context, task),
});

export const showLinkedBadge = defineOperation({
  name: 'badges.show_linked',
  summary: "The badge that a public link opens: one task's id and verdict, and nothing else",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string() }),
  output: badgeSchema,
  api: { route: 'GET /badges/{key}', open: true, reply: badgeImage, produces: SVG },
  async run(context, { key }) {
    const task = taskOfBadge(await context.records(), key.replace(/\.svg$/, ''));
    if (task !== undefined) return badgeOf(context, task);
    throw new DeckError('not_found', 'No badge has this link.', 'It may be revoked. "deck badge" makes a new one.');
  },
});

export const linkBadge = defineOperation({
  name: 'badges.link',
  summary: "A link to a task's badge that needs no token. Asking again gives the same one",
  roles: MAY.sendEvidence,
  action: 'make a public link to a badge',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: ofTask,
  /** `url` is null while no server runs. */
  output: z.object({ task: z.string(), path: z.string(), url: z.string().nullable() }),
  api: { route: 'PUT /bundles/{task}/badge/link', about: 'As `deck badge`.' },
  audit,
  wording: {
    verb: ['take', 'took'],
    object: ({ subject }) => `a public link to the badge of ${subject}`,
    about: 'bundle',
  },
  async run(context, { task }) {
    const path = `/api/v1/badges/${ensureBadgeKey(await context.records(), task, newSecret())}.svg`;
    const address = runningAddress(context.knowledge.location.stateDir);
    return { task, path, url: address && address + path };
  },
});

export const unlinkBadge = defineOperation({
  name: 'badges.unlink',
  summary: "End the public link to a task's badge",
  roles: MAY.judge,
  action: 'end the public link to a badge',
  runs: 'records',
  input: ofTask,
  output: z.object({ task: z.string() }),
  api: { route: 'DELETE /bundles/{task}/badge/link', about: 'As `deck badge --revoke`.' },
  audit,
  wording: {
    verb: ['revoke', 'revoked'],
    object: ({ subject }) => `the public link to the badge of ${subject}`,
    about: 'bundle',
  },
  async run(context, { task }) {
    if (dropBadgeKey(await context.records(), task)) return { task };
    throw new DeckError('not_found', `The badge of ${task} has no link.`, "Check the task's id.");
  },
});

/** A fault is shown as unknown: its message names files, and a badge's reader may be anyone. */
async function badgeOf(context: Context, task: string): Promise<Badge> {
  try {
    return { task, state: (await call(showBundle, context, { task, freshness: 'recent' })).verdict.state };
  } catch (error) {
    if (!isDeckError(explainSystemError(error))) throw error;
    return { task, state: 'unknown' };
  }
}
