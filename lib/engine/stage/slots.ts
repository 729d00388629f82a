import { execFile } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { resolvePath } from '@/lib/system/environment';
import { exists, foldersIn, realPath } from '@/lib/system/files';
import { DAY_MS, LIMITS } from '@/lib/system/limits';
import { type Lock, tryAcquire } from '@/lib/system/lock';
import { digest, slug } from '@/lib/system/names';

const RETRY_MS = 250;
const MEASURE_EVERY_MS = 10 * 60 * 1000;
const MEASURED = 'measured';
/** Below a slot's layout: the checkouts that its last run did not need. */
export const UNUSED = 'unused';

/** Outside every checkout, so that no tool finds a person's files by looking upward. */
const allStagesDir = ({ env }: Workspace): string =>
  env.vars.DECK_STAGE_DIR ? resolvePath(env, env.cwd, env.vars.DECK_STAGE_DIR) : path.join(deckHome(env), 'stages');

export const stagesDir = (workspace: Workspace): string =>
  path.join(
    allStagesDir(workspace),
    `${slug(path.basename(workspace.root))}-${digest(workspace.stateDir).slice(0, 8)}`,
  );

const slotsIn = (dir: string): string[] =>
  foldersIn(dir)
    .filter((name) => /^\d+$/.test(name))
    .map((name) => path.join(dir, name));

export const removeFolder = (dir: string): Promise<void> => rm(dir, { recursive: true, force: true });

/** `du` counts a file with several links once, and is much quicker than a walk. */
export function diskUseOf(dir: string): Promise<number> {
  return new Promise((resolve) => {
    // It also exits 1 for a file that went meanwhile, and its total is good then.
    execFile('du', ['-sk', dir], (_, stdout) => resolve((Number.parseInt(stdout, 10) || 0) * 1024));
  });
}

/** A folder that one run has to itself. */
export class Slot {
  private constructor(
    private readonly workspace: Workspace,
    readonly dir: string,
    private readonly lock: Lock,
  ) {}

  /** The first that is free, since that has the most installs. */
  static async take(workspace: Workspace, onWait: () => void, signal?: AbortSignal): Promise<Slot | null> {
    mkdirSync(stagesDir(workspace), { recursive: true, mode: 0o700 });
    for (let tries = 0; !signal?.aborted; tries++) {
      for (let number = 1; number <= LIMITS.stages; number++) {
        const dir = path.join(realPath(stagesDir(workspace)), String(number));
        const lock = tryAcquire(dir);
        if (lock) return new Slot(workspace, dir, lock);
      }
      if (tries === 1) onWait();
      await sleep(RETRY_MS);
    }
    return null;
  }

  /** Frees it, and brings the stages back under their limit. */
  async release(hasGrown: boolean): Promise<void> {
    try {
      const stamp = path.join(path.dirname(this.dir), MEASURED);
      if (!hasGrown && ageOf(stamp) < MEASURE_EVERY_MS) return;
      await this.trim();
      writeFileSync(stamp, '');
      await removeForgotten(allStagesDir(this.workspace));
    } catch {
      // The results are stored, and the doctor shows a stage that is too large.
    } finally {
      this.lock.release();
    }
  }

  /** What is least likely to be needed goes first: checkouts out of use, then other slots, then this one. */
  private async trim(): Promise<void> {
    const all = path.dirname(this.dir);
    const fits = async (): Promise<boolean> => (await diskUseOf(all)) <= this.workspace.stage.bytes;
    if (await fits()) return;
    for (const layout of foldersIn(this.dir)) await removeFolder(path.join(this.dir, layout, UNUSED));
    for (const other of slotsIn(all)
      .filter((dir) => dir !== this.dir)
      .reverse()) {
      if (await fits()) return;
      await removeIfFree(other);
    }
    if (!(await fits())) await removeFolder(this.dir);
  }
}

const ageOf = (file: string): number => Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);

async function removeIfFree(slot: string): Promise<void> {
  const lock = tryAcquire(slot);
  if (lock) await removeFolder(slot).finally(() => lock.release());
}

/** The stages of a workspace that was moved or removed would stay for ever. */
async function removeForgotten(all: string): Promise<void> {
  for (const dir of foldersIn(all).map((name) => path.join(all, name))) {
    const stamp = path.join(dir, MEASURED);
    if (!/-[0-9a-f]{8}$/.test(dir) || !exists(stamp) || ageOf(stamp) < LIMITS.stageIdleDays * DAY_MS) continue;
    for (const slot of slotsIn(dir)) await removeIfFree(slot);
  }
}
