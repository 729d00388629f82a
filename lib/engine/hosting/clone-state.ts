import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { readJson, writeText } from '@/lib/system/files';
import { type Problem, problemSchema } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { authorSchema, type Conflict, type Upstream } from './clone';

export const troubleSchema = problemSchema.extend({
  kind: z.enum(['no_upstream', 'unreachable', 'rejected', 'conflict', 'rewritten', 'by_hand', 'git']),
});
export type Trouble = z.infer<typeof troubleSchema>;

/** Edits that are not in force, on a branch of their own. */
export const asideBranchSchema = z.object({
  branch: z.string(),
  why: z.enum(['proposed', 'set_aside', 'interrupted']),
  title: z.string(),
  author: authorSchema,
  at: z.string(),
  /** `unsent` is only in the clone. `pushed` has no pull request. `gone` has left the remote. */
  state: z.enum(['unsent', 'pushed', 'open', 'merged', 'closed', 'gone']),
  pull: z.object({ number: z.number(), url: z.string() }).nullable(),
  /** Why it has got no further. */
  problem: problemSchema.nullable(),
});
export type AsideBranch = z.infer<typeof asideBranchSchema>;

export const isUndecided = ({ state }: AsideBranch): boolean => ['unsent', 'pushed', 'open'].includes(state);

/** An edit from its first write until it is a commit, so that the next server can finish it. */
const openEditSchema = z.object({
  author: authorSchema,
  message: z.string(),
  /** The branch that it gets, if it needs one. */
  branch: z.string(),
  /** Uncommitted before it began, and so no part of it. */
  strays: z.array(z.string()),
  /** `interrupted` until the operation has ended. */
  fate: z.enum(['interrupted', 'proposed', 'direct']),
});

const cloneStateSchema = z.object({
  fetched_at: z.string().nullable().default(null),
  tried_at: z.string().nullable().default(null),
  trouble: troubleSchema.nullable().default(null),
  aside: z.array(asideBranchSchema).default([]),
  open_edit: openEditSchema.nullable().default(null),
});

/** What a team server knows of its clone beyond what git holds. Only the holder of the clone's lock writes it. */
export type CloneState = z.infer<typeof cloneStateSchema>;

/** What became of one call's edit. */
export interface EditOutcome {
  /** `waiting` is in force on the server, and not yet on the remote. `proposed` is not in force. */
  state: 'pushed' | 'waiting' | 'proposed';
  commit: string;
  /** Of the pull request. */
  url: string | null;
  /** What its author has to be told. */
  notice: Problem | null;
}

const cloneStateFile = (stateDir: string): string => path.join(stateDir, 'collection.json');

export function readCloneState(stateDir: string): CloneState {
  const file = cloneStateFile(stateDir);
  const read = cloneStateSchema.safeParse(readJson(file) ?? {});
  if (read.success) return read.data;
  const next = 'Move it away. It holds no edit: those are commits and branches in the clone.';
  throw new DeckError('invalid_file', 'This is not a record that this deck wrote.', next, { file });
}

export const writeCloneState = (stateDir: string, state: CloneState): Promise<void> =>
  writeText(cloneStateFile(stateDir), `${JSON.stringify(state, null, 2)}\n`);

const SET_ASIDE = '"deck collection set-aside"';

const upstreamName = ({ remote, branch }: Upstream): string => `${remote}/${branch}`;
const asSentence = (text: string): string => text.replace(/^git failed: (fatal: |error: )?/, '').replace(/[.:]*$/, '.');

/** Each way in which a clone can fail to agree with its remote, with the way out. */
export const TROUBLES = {
  noUpstream: (top: string): Trouble => ({
    kind: 'no_upstream',
    message: "The server's clone is on no branch that follows a remote.",
    next: `In ${top}, switch to the team's branch and run "git push -u origin HEAD".`,
  }),
  unreachable: ({ remote }: Upstream, said: string): Trouble => ({
    kind: 'unreachable',
    message: `The collection's remote, ${remote}, cannot be used: ${asSentence(said)}`,
    next: "The server keeps trying. If this lasts, check the remote and the server's git credentials.",
  }),
  rejected: (upstream: Upstream, said: string): Trouble => ({
    kind: 'rejected',
    message: `${upstreamName(upstream)} rejected the server's push: ${asSentence(said)}`,
    next: `Let the server push to that branch. Or a lead runs ${SET_ASIDE}, which moves the waiting edits to a branch.`,
  }),
  conflict: (upstream: Upstream, conflicts: readonly Conflict[]): Trouble => {
    const edits = conflicts.map(({ title, author }) => `“${title}” by ${author}`);
    const files = [...new Set(conflicts.flatMap((each) => each.files))];
    return {
      kind: 'conflict',
      message: `${upstreamName(upstream)} has changed the same lines of ${listOf(files)} as ${listOf(edits, 3)}.`,
      next: `A lead runs ${SET_ASIDE}: what conflicts moves to a branch, and the server follows the remote again.`,
    };
  },
  rewritten: (upstream: Upstream): Trouble => ({
    kind: 'rewritten',
    message: `The history of ${upstreamName(upstream)} was rewritten, and lacks commits that the server has.`,
    next: `If that was meant, a lead runs ${SET_ASIDE}: the old history is kept on a branch.`,
  }),
  byHand: (top: string, what: string): Trouble => ({
    kind: 'by_hand',
    message: `The server's clone was changed by hand: ${what}.`,
    next: `Commit and push that in ${top}. Or a lead runs ${SET_ASIDE}, which moves it to a branch.`,
  }),
  git: (top: string, said: string): Trouble => ({
    kind: 'git',
    message: `git failed in the server's clone: ${asSentence(said)}`,
    next: `Run "git status" in ${top} to see why, then "deck collection fetch".`,
  }),
};

export const canSetAside = (trouble: Trouble | null): boolean =>
  trouble !== null && ['rejected', 'conflict', 'rewritten', 'by_hand'].includes(trouble.kind);

export const ASIDE_WHY: Record<AsideBranch['why'], string> = {
  proposed: 'proposed',
  set_aside: 'set aside',
  interrupted: 'cut short when the server stopped',
};

export const ASIDE_STATES: Record<AsideBranch['state'], string> = {
  unsent: 'Not pushed',
  pushed: 'No pull request',
  open: 'In review',
  merged: 'Merged',
  closed: 'Closed',
  gone: 'Branch deleted',
};
