import type { Policy } from '@/lib/engine/policy/requirement';
import type { Run, Waiver } from '@/lib/engine/runs/records';
import type { Finding } from './findings';
import type { Inputs } from './inputs';
import type { Blocker } from './schema';

/** All that a verdict is made from, as plain data. */
export interface Case {
  task: string;
  /** The change, and the content after the merge. */
  inputs: Inputs;
  policy: Policy;
  /** The results, each beside its check. */
  findings: readonly Finding[];
  last: Run | undefined;
  waivers: readonly Waiver[];
  /** What blocks apart from the code: the board, questions, pull requests and mounts. */
  others: readonly Blocker[];
  /** On a team server: its collection is at another commit than the base of the one that the task was looked at with. */
  collectionDiffers: boolean;
}

/** Every unit whose content a required check, or a failure that stands, is about. */
export function inputUnitsOf({ inputs, findings }: Pick<Case, 'inputs' | 'findings'>): string[] {
  const { reached } = inputs.reach;
  const weighed = findings.filter(({ status }) => status !== 'skipped');
  const named = weighed.flatMap(({ check }) => [
    ...(check.only?.units ?? check.reads),
    ...(check.readsWholeCheckouts ? inputs.beside(reached) : []),
    ...(check.repo === null ? [] : [check.repo]),
  ]);
  return inputs.unitsOf({ reads: [], only: null }, [...new Set([...reached, ...named])]);
}
