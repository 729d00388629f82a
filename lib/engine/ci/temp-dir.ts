import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isInside, realPath } from '@/lib/system/files';
import { type Lock, tryAcquire } from '@/lib/system/lock';

interface TempDir {
  dir: string;
  lock?: Lock;
}

/** Gives a job a temporary folder, which is made when it is first asked for, and removed however the job ends. */
export async function withTempDir<T>(env: Environment, work: (scratch: () => string) => Promise<T>): Promise<T> {
  const cache = cachedStageDir(env);
  const make = (): TempDir =>
    cache
      ? firstFreeIn(cache)
      : { dir: mkdtempSync(path.join(env.vars.RUNNER_TEMP || env.vars.TMPDIR || tmpdir(), 'deck-ci-')) };
  let made: TempDir | undefined;
  try {
    return await work(() => {
      made ??= make();
      return realPath(made.dir);
    });
  } finally {
    // A gate's container may have left files of another user, which is no reason to lose the job's result.
    if (made) await rm(made.dir, { recursive: true, force: true }).catch(() => {});
    made?.lock?.release();
  }
}

function cachedStageDir(env: Environment): string | null {
  if (!env.vars.DECK_STAGE_DIR) return null;
  const [dir, top] = [resolvePath(env, env.cwd, env.vars.DECK_STAGE_DIR), findCheckout(env.cwd)?.top];
  if (!top || !isInside(top, realPath(dir))) return dir;
  const message = "DECK_STAGE_DIR lies in the job's checkout, where a tool would find that checkout's files above it.";
  throw new DeckError('invalid_input', message, 'Name a folder outside it.');
}

/** An install on the stage holds only for the same paths, so each job of a cache gets the path that the last one had. */
function firstFreeIn(cache: string): TempDir {
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  for (let number = 1; ; number++) {
    const dir = path.join(cache, `job-${number}`);
    const lock = tryAcquire(dir);
    if (!lock) continue;
    // A job that was killed has left its own.
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { mode: 0o700 });
    return { dir, lock };
  }
}
