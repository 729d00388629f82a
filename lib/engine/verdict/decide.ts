import type { Waiver } from '@/lib/engine/runs/records';
import type { Case } from './case';
import { changeBlockers } from './change-blockers';
import { belowFloor, checkBlockers, isOpen, nothingPassed, rerunCommand } from './check-blockers';
import type { Finding } from './findings';
import { BLOCKER_KINDS } from './kinds';
import { policyBlockers, weakened } from './policy-blockers';
import type { Blocker, Verdict } from './schema';
import { stepsOf } from './steps';
import { tiedTo, type WaiverUpdates, waiverOf, waiverUpdates } from './waivers';
import { workingCopySteps } from './working-copies';

export interface Decision extends Pick<Verdict, 'ready' | 'state' | 'blockers' | 'waivers' | 'steps'> {
  /** The keys of the checks that a waiver covers. */
  waived: ReadonlySet<string>;
  waiverUpdates: WaiverUpdates;
}

/** Blockers that say only that something newer has to be read or waited for. */
const PENDING: readonly Blocker['kind'][] = ['pending', 'behind', 'apart', 'unread_checks', 'awaited'];

/**
 * If these heads merge into these bases, does every check that the team's policy requires pass on the result?
 * A pure function: it asks no file, no git and no clock, so a laptop, a server and a pipeline give one answer.
 */
export function decide(given: Case): Decision {
  const rerun = rerunCommand(given);
  const difference = given.inputs.difference();
  const paired = (blockers: readonly Blocker[]): { blocker: Blocker; waiver: Waiver | undefined }[] =>
    blockers.map((each) => tiedTo(difference, each)).map((blocker) => ({ blocker, waiver: waiverOf(blocker, given) }));
  const found = paired([
    ...policyBlockers(given),
    ...changeBlockers(given),
    ...checkBlockers(given, rerun),
    ...given.others,
  ]);

  const waivedIds = new Set(found.flatMap(({ blocker, waiver }) => (waiver ? [blocker.id] : [])));
  const floored = waivedIds.has('level') ? belowFloor(given) : [];
  const isWaived = (finding: Finding): boolean =>
    floored.includes(finding) ||
    [finding.status, 'behind'].some((kind) => waivedIds.has(`${kind}:${finding.check.key}`));
  const all = [
    ...found,
    ...paired(
      nothingPassed(
        given,
        isWaived,
        rerun,
        found.map(({ blocker }) => blocker),
      ),
    ),
  ].sort((a, b) => BLOCKER_KINDS.indexOf(a.blocker.kind) - BLOCKER_KINDS.indexOf(b.blocker.kind));
  // An edit that a lead made in the dashboard has no task, and is told of as a caveat.
  const accepted = given.policy.edits.flatMap((edit) =>
    edit.acceptance?.task && !edit.isOnBase ? [{ blocker: weakened(edit, given.task), waiver: edit.acceptance }] : [],
  );

  const blockers = all.filter(({ waiver }) => !waiver).map(({ blocker }) => blocker);
  const waivers = [...accepted, ...all].flatMap(({ blocker: { id, why, link, edit }, waiver }) =>
    waiver ? [{ ...waiver, blocker: id, why, link, edit }] : [],
  );
  const open = given.findings.filter((finding) => isOpen(finding) && !isWaived(finding));
  return {
    ...{ ready: blockers.length === 0, state: stateOf(blockers, waivers), blockers, waivers },
    steps: stepsOf(blockers, rerun, workingCopySteps(given, open)),
    waived: new Set(given.findings.filter(isWaived).map(({ check }) => check.key)),
    waiverUpdates: waiverUpdates(
      given,
      all.map(({ blocker }) => blocker),
    ),
  };
}

export function stateOf(blockers: readonly Blocker[], waivers: Verdict['waivers']): Verdict['state'] {
  if (blockers.length === 0) return waivers.length > 0 ? 'ready_with_waivers' : 'ready';
  return blockers.every(({ kind }) => PENDING.includes(kind)) ? 'pending' : 'not_ready';
}
