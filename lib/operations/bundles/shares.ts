import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { markShareRevoked, type ShareRow, saveShare, shareByHash, shareById, sharesOf } from '@/db/queries/shares';
import { clause } from '@/lib/engine/activity/wording';
import { forOutsiders } from '@/lib/engine/bundles/for-outsiders';
import { type Bundle, bundleSchema } from '@/lib/engine/bundles/schema';
import { credentialStatus, daysInput, inDays } from '@/lib/operations/accounts/lifetime';
import { urlOnServer } from '@/lib/operations/accounts/links';
import { personOf } from '@/lib/operations/accounts/person';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireKnownTask } from '@/lib/operations/shared/known-task';
import { DeckError, explainSystemError, isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { showBundle } from './show';

export const DEFAULT_SHARE_DAYS = 7;

const shareSchema = z.object({
  id: z.string(),
  task: z.string(),
  note: z.string().nullable(),
  output: z.boolean(),
  diff: z.boolean(),
  owner: z.string(),
  status: z.enum(['active', 'suspended', 'expired', 'revoked']).describe('`suspended` while its owner may not share.'),
  created_at: z.string(),
  expires_at: z.string(),
  revoked_at: z.string().nullable(),
});
export type Share = z.infer<typeof shareSchema>;

function describeShare(row: ShareRow): Share {
  const { id, task, note, output, diff, owner } = row;
  const life = credentialStatus(row);
  const isVouchedFor = !owner.removedAt && MAY.judge.some((role) => role === owner.role);
  const dates = { created_at: row.createdAt, expires_at: row.expiresAt, revoked_at: row.revokedAt };
  return {
    id,
    task,
    note,
    output,
    diff,
    owner: owner.name,
    status: life === 'active' && !isVouchedFor ? 'suspended' : life,
    ...dates,
  };
}

export const createShare = defineOperation({
  name: 'shares.create',
  summary: "A link that opens a task's bundle without sign-in, and nothing else. It is shown this once",
  // What leaves the team is a person's decision.
  roles: MAY.judge,
  action: 'share a bundle',
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({
    task: taskInput,
    days: daysInput('a share link', LIMITS.shareDays, DEFAULT_SHARE_DAYS),
    note: z
      .string()
      .trim()
      .max(LIMITS.shareNoteLength, `a note has at most ${LIMITS.shareNoteLength} characters`)
      .regex(/^\P{Cc}*$/u, 'a note is one line of text')
      .optional()
      .describe('Whom it is for. Only the team sees it.'),
    output: z.boolean().default(false).describe('Show the last lines of failed checks too.'),
    diff: z.boolean().default(false).describe('Show the changed lines too. Without it, the link shows no source.'),
  }),
  output: shareSchema.extend({
    url: z.string().describe('Only a path while no server runs and no public address is set.'),
  }),
  api: { route: 'POST /shares', about: 'As `deck share create`.', body: ['task', 'days', 'note', 'output', 'diff'] },
  form: true,
  audit: {
    intent: ({ task, ...detail }) => ({ task, subject: task, detail }),
    outcome: ({ id }) => ({ id }),
  },
  wording: {
    verb: ['share', 'shared'],
    object: ({ subject: id, get }) => `the bundle of ${id} by a link${clause(', for “', get('note'), '”')}`,
    about: 'bundle',
  },
  async run(context, { task, days, note, output, diff }) {
    await requireKnownTask(context, task, { begun: true });
    const db = await context.records();
    const [owner, key, now] = [personOf(db, context.actor), newSecret(), Date.now()];
    const row = {
      id: randomBytes(4).toString('hex'),
      task,
      note: note || null,
      output,
      diff,
      hash: hashSecret(key),
      ownerId: owner.id,
      createdAt: new Date(now).toISOString(),
      expiresAt: inDays(days, now),
      revokedAt: null,
    };
    saveShare(db, row);
    return { ...describeShare({ ...row, owner }), url: urlOnServer(context, `/share?key=${key}`) };
  },
});

export const listShares = defineOperation({
  name: 'shares.list',
  summary: 'The share links, newest first, without their keys',
  roles: MAY.judge,
  action: 'see the share links',
  runs: 'records',
  input: z.object({ task: taskInput.optional() }),
  output: z.object({ shares: z.array(shareSchema) }),
  api: { route: 'GET /shares', about: 'As `deck share list`.', query: ['task'] },
  run: async (context, { task }) => ({ shares: sharesOf(await context.records(), task).map(describeShare) }),
});

export const revokeShare = defineOperation({
  name: 'shares.revoke',
  summary: 'End a share link at once, whoever made it',
  roles: MAY.judge,
  action: 'revoke a share link',
  runs: 'records',
  // What is given here is audited, so a pasted link must not pass.
  input: z.object({ id: z.string().regex(/^[0-9a-f]{8}$/, 'give the id that "deck share list" shows, not the link') }),
  output: shareSchema,
  api: { route: 'DELETE /shares/{id}', about: 'As `deck share revoke`.' },
  form: true,
  audit: { intent: ({ id }) => ({ subject: id }), outcome: ({ task, note }) => ({ task, note }) },
  wording: {
    verb: ['revoke', 'revoked'],
    object: ({ subject: id, task }) => `the share link ${id}${clause(' to the bundle of ', task)}`,
    about: 'bundle',
  },
  async run(context, { id }) {
    const db = await context.records();
    const row = shareById(db, id);
    if (!row) throw new DeckError('not_found', `No share link has the id ${id}.`, 'Run "deck share list".');
    const revokedAt = row.revokedAt ?? new Date().toISOString();
    markShareRevoked(db, id, revokedAt);
    return describeShare({ ...row, revokedAt });
  },
});

export const openShare = defineOperation({
  name: 'shares.open',
  summary: 'The bundle that a share link opens',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string() }),
  output: z.object({
    task: z.string(),
    shared_by: z.string(),
    expires_at: z.string(),
    /** Null while it cannot be worked out. Why not is for the team: the message names files. */
    bundle: bundleSchema.nullable(),
    diff: z.boolean(),
  }),
  async run(context, { key }) {
    const share = await activeShare(context, key);
    const { task, owner, expires_at, diff } = share;
    return { task, shared_by: owner, expires_at, diff, bundle: await sharedBundle(context, share) };
  },
});

export async function activeShare(context: Context, key: string): Promise<Share> {
  const row = shareByHash(await context.records(), hashSecret(key));
  const share = row && describeShare(row);
  if (share?.status === 'active') return share;
  throw new DeckError('not_found', 'This link opens nothing.', 'Ask whoever sent it for a new one.');
}

async function sharedBundle(context: Context, { task, output, diff }: Share): Promise<Bundle | null> {
  try {
    const bundle = await call(showBundle, context, { task, freshness: 'recent' });
    // What the team spends is not for outsiders.
    return forOutsiders({ ...bundle, cost: null }, { output, diff });
  } catch (error) {
    if (!isDeckError(explainSystemError(error))) throw error;
    return null;
  }
}
