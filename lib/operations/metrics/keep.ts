import type { Db } from '@/db/open';
import { appendPoints } from '@/db/queries/samples';
import type { Knowledge } from '@/lib/engine/knowledge';
import { pointsOf } from '@/lib/engine/metrics/sample';
import { appendShared } from '@/lib/engine/metrics/shared-files';
import { storeOfRun } from '@/lib/engine/metrics/store';
import type { Result, RunStart } from '@/lib/engine/runs/records';
import { findTeam } from '@/lib/services/team/connection';
import { errnoOf, isDeckError, messageOf } from '@/lib/system/errors';
import { beforeWrite } from '@/lib/system/write-guard';

/**
 * Whether a shared store is this machine's to write. With a team server it is the server's, which commits the samples:
 * were a laptop to write them too, its next pull would conflict.
 */
export async function mayShareSamples(
  knowledge: Knowledge,
  run: Pick<RunStart, 'toggles'> | undefined,
): Promise<boolean> {
  const store = run && storeOfRun(knowledge.workspace, run);
  if (store?.name !== 'shared' || !store.where || knowledge.part(findTeam)) return false;
  try {
    await beforeWrite(store.where);
    return true;
  } catch (error) {
    if (!isDeckError(error)) throw error;
    knowledge.warnings.push({ message: `Samples of this run were not kept. ${error.message}`, next: error.next });
    return false;
  }
}

export const haveMeasures = (results: readonly Result[]): boolean =>
  results.some(({ measured }) => measured.length > 0);

/** Adds what new results measured to the run's store. A store that cannot take it is a warning: the evidence stands. */
export function keepSamples(
  db: Db,
  knowledge: Knowledge,
  run: RunStart | undefined,
  results: readonly Result[],
  mayShare: boolean,
): void {
  if (!run) return;
  const { name, where, refusal } = storeOfRun(knowledge.workspace, run);
  if (refusal) knowledge.warnings.push(refusal);
  if (where === null || (name === 'shared' && !mayShare)) return;
  try {
    if (name === 'shared') appendShared(where, pointsOf(run, results));
    else appendPoints(db, pointsOf(run, results));
  } catch (error) {
    if (name !== 'shared' || !errnoOf(error)) throw error;
    knowledge.warnings.push({
      message: `Samples of this run were not kept: ${messageOf(error)}.`,
      next: 'Make metrics_dir a folder that you can write to.',
      source: { file: where },
    });
  }
}
