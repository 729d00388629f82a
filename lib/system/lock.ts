import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeckError, errnoOf } from './errors';
import { LIMITS } from './limits';
import { digest } from './names';
import { isAlive } from './processes';

// A lock is the folder FILE.lock, and whoever has the only entry in it holds it. An entry is named after its process,
// so a dead one's is removed at once, and removing it can never take a new holder's lock. The libraries go by age alone.

const HEARTBEAT_MS = 2000;
/** Without a heartbeat: for a process that cannot be seen from here, and for a process id that another may have got since. */
const [UNSEEN_MS, SILENT_MS] = [10_000, 60_000];
const PID_NAMESPACE = '/proc/self/ns/pid';

export interface Lock {
  /** The holder's own folder, beside the file. What is in it goes with the lock, also after a kill. */
  scratch: string;
  release(): void;
}

export async function acquire(file: string): Promise<Lock> {
  const deadline = Date.now() + LIMITS.lockSeconds * 1000;
  for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
    const lock = tryAcquire(file);
    if (lock) return lock;
    if (Date.now() > deadline)
      throw new DeckError('conflict', 'Another deck command is writing this file.', 'Try again.', { file });
    await sleep(pause * (0.5 + Math.random()));
  }
}

/** Null while another holds it. */
export function tryAcquire(file: string): Lock | null {
  // Containers may share a host's name, and not its process ids.
  const machine = digest(hostname() + (existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : '')).slice(0, 8);
  const scratch = path.join(`${file}.lock`, `${machine}.${process.pid}.${randomUUID()}`);
  if (!tryLock(scratch, machine)) return null;
  const heartbeat = setInterval(
    () => ignoringRaces(() => utimesSync(scratch, new Date(), new Date())),
    HEARTBEAT_MS,
  ).unref();
  return {
    scratch,
    release() {
      clearInterval(heartbeat);
      unlock(scratch);
    },
  };
}

/** Of two that enter at once, at least one sees the other and steps back. */
function tryLock(own: string, machine: string): boolean {
  const dir = path.dirname(own);
  if (!ignoringRaces(() => mkdirSync(own, { recursive: true }))) return false;
  const others = readdirSync(dir)
    .map((name) => path.join(dir, name))
    .filter((entry) => entry !== own);
  const gone = others.filter((entry) => isAbandoned(entry, machine));
  for (const entry of gone) rmSync(entry, { recursive: true, force: true });
  if (gone.length < others.length) unlock(own);
  return gone.length === others.length;
}

function isAbandoned(entry: string, ownMachine: string): boolean {
  const [machine, pid] = path.basename(entry).split('.');
  const silence = Date.now() - (statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return machine === ownMachine ? !isAlive(Number(pid)) || silence > SILENT_MS : silence > UNSEEN_MS;
}

function unlock(own: string): void {
  rmSync(own, { recursive: true, force: true });
  ignoringRaces(() => rmdirSync(path.dirname(own)));
}

/** False where another process removed or entered the folder meanwhile. */
function ignoringRaces(step: () => unknown): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTEMPTY') return false;
    throw error;
  }
}
