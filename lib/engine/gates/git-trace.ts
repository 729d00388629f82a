import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { UnitContent } from '@/lib/engine/change/fingerprints';
import { gitCommand } from '@/lib/engine/change/working-copy';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Variables } from '@/lib/system/environment';
import { readFileEnd } from '@/lib/system/file-end';
import { listOf } from '@/lib/system/words';
import type { Obstacle } from './plan-schema';

const LISTS_FILES = /^cmd_name (?:grep|ls-files|ls-tree|diff|diff-index|diff-files|archive) /m;
const PATHS_NAMED = 10;

/**
 * A file that is not added yet counts as content, and a gate that gets its files from git passes without seeing it.
 * So while there is such a file, git's own trace tells which gates do that.
 */
export class GitTrace {
  readonly vars: Variables = {};
  private readonly file: string | undefined;

  constructor(
    private readonly locator: UnitLocator,
    units: ReadonlyMap<string, UnitContent>,
  ) {
    if ([...units.values()].every(({ untracked }) => untracked.length === 0)) return;
    this.file = path.join(mkdtempSync(path.join(tmpdir(), 'deck-trace-')), 'git');
    this.vars = { GIT_TRACE2: this.file, GIT_TRACE2_BRIEF: '1' };
  }

  get position(): number {
    return (this.file && statSync(this.file, { throwIfNoEntry: false })?.size) || 0;
  }

  /** What git has left out of its answers about these units, since a position. */
  unseenSince(position: number, units: ReadonlyMap<string, UnitContent>, names: readonly string[]): Obstacle | null {
    if (!this.file || this.position === position) return null;
    const { text } = readFileEnd(this.file, this.position - position);
    if (!LISTS_FILES.test(text)) return null;
    for (const name of names) {
      const { dir, checkout } = this.locator.of(name);
      const untracked = units.get(name)?.untracked ?? [];
      if (untracked.length === 0 || !dir || !text.includes(`worktree ${checkout?.top}\n`)) continue;
      return {
        reason: `it asks git for the files of ${name}, and git does not track ${listOf(untracked, 3)} yet`,
        next: `Run "${gitCommand(dir, ['add', '--', ...untracked.slice(0, PATHS_NAMED)])}", then the gates again.`,
      };
    }
    return null;
  }

  close(): void {
    if (this.file) rmSync(path.dirname(this.file), { recursive: true, force: true });
  }
}
