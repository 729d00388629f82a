import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Variables } from '@/lib/system/environment';
import { realPath } from '@/lib/system/files';

/** Gives a job a temporary folder, which is made when it is first asked for, and removed however the job ends. */
export async function withScratch<T>(vars: Variables, work: (scratch: () => string) => Promise<T>): Promise<T> {
  let made: string | undefined;
  try {
    return await work(() => {
      made ??= realPath(mkdtempSync(path.join(vars.RUNNER_TEMP || vars.TMPDIR || tmpdir(), 'deck-ci-')));
      return made;
    });
  } finally {
    // A gate's container may have left files of another user, which is no reason to lose the job's result.
    if (made) await rm(made, { recursive: true, force: true }).catch(() => {});
  }
}
