import type { Db } from '@/db/open';
import { findRunStart } from '@/db/queries/runs';
import { appendPoints } from '@/db/queries/samples';
import type { Result } from '@/lib/engine/evidence/records';
import type { Knowledge } from '@/lib/engine/knowledge';
import { pointsOf } from '@/lib/engine/metrics/sample';
import { appendShared } from '@/lib/engine/metrics/shared-files';
import { storeOfRun } from '@/lib/engine/metrics/store';
import { errnoOf, messageOf } from '@/lib/system/errors';

/** Adds what new results measured to the run's store. A store that cannot take it is a warning: the evidence stands. */
export function keepSamples(db: Db, knowledge: Knowledge, id: string, results: readonly Result[]): void {
  const run = results.some(({ measured }) => measured.length > 0) ? findRunStart(db, id) : undefined;
  if (!run) return;
  const { name, where, refusal } = storeOfRun(knowledge.workspace, run);
  if (refusal) knowledge.warnings.push(refusal);
  if (where === null) return;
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
