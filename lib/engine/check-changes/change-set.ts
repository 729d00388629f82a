import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { CheckChange, MovedTests } from './schema';

/** One file that differs between the base and the head. Paths are from the top of the checkout. */
export interface EditedFile {
  path: string;
  /** Its path on the base. Null for a new file. */
  from: string | null;
  isRemoved: boolean;
  /** Its added and removed lines, in the order of a diff. Null where it is binary or too large. */
  lines: DiffLine[] | null;
}

/** What a task changes in one checkout. Texts are as committed: whoever shows a finding masks it. */
export interface ChangeSet {
  files: readonly EditedFile[];
  /** Every path on one side, changed or not. */
  paths(side: 'before' | 'after'): Promise<readonly string[]>;
  /** The texts of any files, changed or not, in one call of git. A path with no text there is left out. */
  read(side: 'before' | 'after', paths: readonly string[]): Promise<ReadonlyMap<string, string>>;
  /** The team's gates that run here, each with its folder from the top, which is `''` for the top itself. */
  gates: readonly { id: string; command: string; dir: string }[];
}

export interface FoundChanges {
  changes: CheckChange[];
  /** The former names of tests that were renamed or moved. */
  renamedTests: string[];
  movedTests: MovedTests[];
}
