import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Variables } from './environment';
import { type Launch, Launcher } from './launcher';
import { StreamMask } from './mask';
import { strictScript } from './shell-strict';

export interface ShellJob extends Launch {
  timeoutSeconds: number;
  logFile: string;
  secrets: readonly string[];
  signal?: AbortSignal | undefined;
}

export interface ShellOutcome {
  exit: number;
  ended: 'by itself' | 'timeout' | 'interrupt';
  seconds: number;
}

const TIMEOUT_EXIT = 124;
const GRACE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits in a command's process group on descriptor 3. That closes when deck dies, so even a SIGKILL of deck leaves nothing running. */
export const WATCHER = '{ trap "" TERM; read -r <&3; kill -KILL 0; } >/dev/null 2>&1';

export function killGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group is gone already.
  }
}

/** Runs commands in one environment, any number at a time. Close it after the last. */
export class Shells {
  private readonly idle: Launcher[] = [];

  constructor(private readonly vars: Variables) {}

  /** Runs a command in a process group of its own, streams its masked output to a file, and leaves none of the group behind. */
  async run(job: ShellJob): Promise<ShellOutcome> {
    mkdirSync(path.dirname(job.logFile), { recursive: true });
    const log = openSync(job.logFile, 'w');
    let launcher: Launcher | undefined;
    try {
      launcher = this.idle.pop();
      if (!launcher || launcher.isSpent) {
        launcher?.close();
        launcher = new Launcher(this.vars);
      }
      const outcome = await follow(launcher, job, log);
      this.idle.push(launcher);
      launcher = undefined;
      return outcome;
    } finally {
      launcher?.close();
      closeSync(log);
    }
  }

  close(): void {
    for (const launcher of this.idle.splice(0)) launcher.close();
  }
}

async function follow(launcher: Launcher, job: ShellJob, log: number): Promise<ShellOutcome> {
  const started = performance.now();
  const child = await launcher.launch({ ...job, command: strictScript(job.command) });
  const signalGroup = (signal: NodeJS.Signals): void => killGroup(child.pid, signal);

  let ended: ShellOutcome['ended'] = 'by itself';
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (why: ShellOutcome['ended']): void => {
    if (killTimer) return;
    ended = why;
    signalGroup('SIGTERM');
    killTimer = setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
  };
  const onAbort = (): void => stop('interrupt');
  const timer = setTimeout(() => stop('timeout'), Math.min(job.timeoutSeconds * 1000, LONGEST_TIMER_MS));
  job.signal?.addEventListener('abort', onAbort);
  if (job.signal?.aborted) onAbort();

  const mask = new StreamMask(job.secrets);
  let writeError: unknown;
  child.output.on('data', (chunk: Buffer) => {
    try {
      writeFileSync(log, mask.push(chunk));
    } catch (error) {
      writeError ??= error;
      signalGroup('SIGKILL');
    }
  });
  let drainTimer: NodeJS.Timeout | undefined;

  try {
    const exit = await child.exit;
    const seconds = Math.round(performance.now() - started) / 1000;
    clearTimeout(timer);
    job.signal?.removeEventListener('abort', onAbort);
    signalGroup('SIGKILL');
    // A child that left the group may hold the pipe open for ever.
    if (!child.output.closed) {
      drainTimer = setTimeout(() => child.output.destroy(), GRACE_MS);
      await new Promise((resolve) => child.output.on('close', resolve));
    }
    if (writeError) throw writeError;
    writeFileSync(log, mask.flush());
    return { exit: (ended as ShellOutcome['ended']) === 'timeout' ? TIMEOUT_EXIT : exit, ended, seconds };
  } finally {
    clearTimeout(timer);
    clearTimeout(killTimer);
    job.signal?.removeEventListener('abort', onAbort);
    clearTimeout(drainTimer);
  }
}
