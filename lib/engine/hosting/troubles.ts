import { listOf } from '@/lib/system/words';
import type { Conflict, Upstream } from './clone';
import type { Trouble } from './ledger';

export const SET_ASIDE = '"deck collection set-aside"';

const nameOf = ({ remote, branch }: Upstream): string => `${remote}/${branch}`;
const sentence = (text: string): string => text.replace(/^git failed: (fatal: |error: )?/, '').replace(/[.:]*$/, '.');

/** Each way in which a clone can fail to agree with its remote, with the way out. */
export const TROUBLES = {
  noUpstream: (top: string): Trouble => ({
    kind: 'no_upstream',
    message: "The server's clone is on no branch that follows a remote.",
    next: `In ${top}, switch to the team's branch and run "git push -u origin HEAD".`,
  }),
  unreachable: ({ remote }: Upstream, said: string): Trouble => ({
    kind: 'unreachable',
    message: `The collection's remote, ${remote}, cannot be used: ${sentence(said)}`,
    next: "The server keeps trying. If this lasts, check the remote and the server's git credentials.",
  }),
  rejected: (upstream: Upstream, said: string): Trouble => ({
    kind: 'rejected',
    message: `${nameOf(upstream)} rejected the server's push: ${sentence(said)}`,
    next: `Let the server push to that branch. Or a lead runs ${SET_ASIDE}, which moves the waiting edits to a branch.`,
  }),
  conflict: (upstream: Upstream, conflicts: readonly Conflict[]): Trouble => {
    const edits = conflicts.map(({ title, author }) => `“${title}” by ${author}`);
    const files = [...new Set(conflicts.flatMap((each) => each.files))];
    return {
      kind: 'conflict',
      message: `${nameOf(upstream)} has changed the same lines of ${listOf(files)} as ${listOf(edits, 3)}.`,
      next: `A lead runs ${SET_ASIDE}: what conflicts moves to a branch, and the server follows the remote again.`,
    };
  },
  rewritten: (upstream: Upstream): Trouble => ({
    kind: 'rewritten',
    message: `The history of ${nameOf(upstream)} was rewritten, and lacks commits that the server has.`,
    next: `If that was meant, a lead runs ${SET_ASIDE}: the old history is kept on a branch.`,
  }),
  byHand: (top: string, what: string): Trouble => ({
    kind: 'by_hand',
    message: `The server's clone was changed by hand: ${what}.`,
    next: `Commit and push that in ${top}. Or a lead runs ${SET_ASIDE}, which moves it to a branch.`,
  }),
  git: (top: string, said: string): Trouble => ({
    kind: 'git',
    message: `git failed in the server's clone: ${sentence(said)}`,
    next: `Run "git status" in ${top} to see why, then "deck collection fetch".`,
  }),
};

export const canSetAside = (trouble: Trouble | null): boolean =>
  trouble !== null && ['rejected', 'conflict', 'rewritten', 'by_hand'].includes(trouble.kind);
