import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Variables } from '@/lib/system/environment';
import { git } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials } from '@/lib/system/mask';
import { secretsIn } from '@/lib/system/secrets';

/** What `work` changes in a checkout, apart from what was uncommitted before. Ignored files are not seen. */
export async function changesDuring<T>(
  top: string,
  vars: Variables,
  work: () => Promise<T>,
): Promise<{ result: T; diff: string }> {
  const scratch = mkdtempSync(path.join(tmpdir(), 'deck-index-'));
  const run = (...args: string[]): Promise<string> =>
    git(args, { cwd: top, vars, indexFile: path.join(scratch, 'index') });
  const snapshot = async (): Promise<string> => {
    await run('add', '--all');
    return (await run('write-tree')).trim();
  };
  try {
    // From the head, so that tracked files which .gitignore matches count too.
    await run('read-tree', 'HEAD');
    const before = await snapshot();
    const result = await work();
    const diff = await run('diff-tree', '--patch', '--no-prefix', '--no-ext-diff', before, await snapshot());
    const kept =
      diff.length > LIMITS.handoffBytes
        ? `${diff.slice(0, diff.lastIndexOf('\ndiff --git', LIMITS.handoffBytes) + 1)}The rest is too long to record: see "git diff".\n`
        : diff;
    return { result, diff: maskCredentials(kept, secretsIn(vars)) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
