import * as z from 'zod';
import { activeShare } from '@/lib/operations/bundles/shares';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError, explainSystemError, isDeckError } from '@/lib/system/errors';
import { showChanges, showPatches } from './show';

/** Reads the diff of the link's own task. Why that fails is for the team: the message names files. */
async function readShared<T>(context: Context, key: string, read: (task: string) => Promise<T>): Promise<T> {
  const { task, diff, owner } = await activeShare(context, key);
  if (!diff) throw new DeckError('refused', 'This link shows no source.', `Ask ${owner} for one with the diff.`);
  return read(task).catch((error: unknown) => {
    if (!isDeckError(explainSystemError(error))) throw error;
    throw new DeckError('unavailable', 'The server cannot read the diff now.', `Try again later, or tell ${owner}.`);
  });
}

export const openSharedChanges = defineOperation({
  name: 'shares.changes',
  summary: 'The changed files, for a share link that has the diff',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ key: z.string() }),
  output: showChanges.output,
  run: (context, { key }) =>
    readShared(context, key, async (task) => ({ ...(await call(showChanges, context, { task })), last_look: null })),
});

export const openSharedPatches = defineOperation({
  name: 'shares.patches',
  summary: 'The hunks of some files, for a share link that has the diff',
  roles: MAY.read,
  runs: 'checkout',
  input: showPatches.input.pick({ files: true }).extend({ key: z.string() }),
  output: showPatches.output,
  run: (context, { key, files }) => readShared(context, key, (task) => call(showPatches, context, { task, files })),
});
