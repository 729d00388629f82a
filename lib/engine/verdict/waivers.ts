import { isReadable } from '@/lib/engine/change/report';
import type { Waiver } from '@/lib/engine/runs/records';
import type { Case } from './case';
import type { Blocker } from './schema';

const OF_CHECK = /^(failed|blocked|stale|missing|behind|lowered):(.+)$/s;

/** Stands for the difference in a waiver that is about the board, and so holds for any code. */
const ANY_CODE = 'any';

/** A waiver covers the task's difference as it was, and one thing that blocks it. */
export const tiedTo = (difference: string, blocker: Blocker): Blocker =>
  blocker.inputs === null || blocker.kind === 'weakened'
    ? blocker
    : { ...blocker, inputs: `${blocker.id.startsWith('dropped:') ? ANY_CODE : difference}.${blocker.inputs}` };

/** A check that a lead let pass stays waived when its result turns stale. A failure is news, and needs its own waiver. */
function isAbout({ blocker: waived }: Waiver, { id }: Blocker, { findings }: Case): boolean {
  const [[, was, key] = [], [, is, other] = []] = [OF_CHECK.exec(waived) ?? [], OF_CHECK.exec(id) ?? []];
  // No reason for a lower level reaches below the team's floor.
  if (was === 'lowered' && findings.some(({ check, underFloor }) => check.key === key && underFloor)) return false;
  return waived === id || (key !== undefined && key === other && (is !== 'failed' || was === is));
}

/** Format 1 tied a waiver to all content, which says nothing of the task's own difference. Its time has to tell. */
const isUntied = ({ inputs }: Waiver): boolean => !inputs.includes('.');

function predatesWork({ at }: Waiver, { inputs }: Case): boolean {
  return inputs.reach.touched.some((unit) => inputs.reportOf(unit)?.commits.some((commit) => commit.at > at));
}

export function waiverOf(blocker: Blocker, given: Case): Waiver | undefined {
  const holds = (waiver: Waiver): boolean =>
    isUntied(waiver)
      ? !predatesWork(waiver, given) && given.inputs.reach.dirty.length === 0
      : waiver.inputs === blocker.inputs;
  return given.waivers.findLast(
    (waiver) => !waiver.edits && blocker.inputs !== null && isAbout(waiver, blocker, given) && holds(waiver),
  );
}

/** What becomes of waivers on record: those that have ended for good, and those of format 1 that can be tied now. */
export interface WaiverUpdates {
  ended: number[];
  tied: { id: number; inputs: string }[];
}

export function waiverUpdates(given: Case, blockers: readonly Blocker[]): WaiverUpdates {
  const { inputs, findings } = given;
  // An edit that is never committed only suspends a waiver, and so does a difference that could not be read.
  const isSettled =
    inputs.reach.dirty.length === 0 &&
    [...inputs.change.reports.values()].every((report) => isReadable(report) && !report.lacks_content);
  const difference = inputs.difference();
  const hasEnded = (waiver: Waiver): boolean => {
    if (isUntied(waiver)) return predatesWork(waiver, given);
    const [then, about] = waiver.inputs.split('.');
    if (then === ANY_CODE) return false;
    const finding = findings.find(({ check }) => check.key === OF_CHECK.exec(waiver.blocker)?.[2]);
    return (isSettled && then !== difference) || (finding !== undefined && finding.check.definition !== about);
  };
  const own = given.waivers.filter(({ edits }) => !edits);
  const tied = blockers.flatMap((blocker) => {
    const waiver = waiverOf(blocker, given);
    return waiver && isUntied(waiver) && blocker.inputs ? [{ id: waiver.id, inputs: blocker.inputs }] : [];
  });
  return { ended: own.filter(hasEnded).map(({ id }) => id), tied };
}
