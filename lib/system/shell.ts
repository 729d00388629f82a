import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from './environment';
import { StreamMask } from './secrets';

export interface ShellJob {
  command: string;
  cwd: string;
  vars: Variables;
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
// Joining stderr to stdout keeps their order.
const LAUNCHER = `${WATCHER} & exec bash -c "$1" 2>&1 3<&-`;

export function killGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group is gone already.
  }
}

/** Runs a command in a process group of its own, streams its masked output to a file, and leaves none of the group behind. */
export async function runShell(job: ShellJob): Promise<ShellOutcome> {
  mkdirSync(path.dirname(job.logFile), { recursive: true });
  const log = openSync(job.logFile, 'w');
  const started = performance.now();
  const child = spawn('bash', ['-c', LAUNCHER, 'deck', job.command], {
    cwd: job.cwd,
    env: job.vars as NodeJS.ProcessEnv,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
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
  child.stdout?.on('data', (chunk: Buffer) => {
    try {
      writeFileSync(log, mask.push(chunk));
    } catch (error) {
      writeError ??= error;
      signalGroup('SIGKILL');
    }
  });
  const drained = new Promise((resolve) => child.stdout?.on('close', resolve));

  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
    const seconds = Math.round(performance.now() - started) / 1000;
    clearTimeout(timer);
    job.signal?.removeEventListener('abort', onAbort);
    signalGroup('SIGKILL');
    // A child that left the group may hold the pipe open for ever.
    await Promise.race([drained, sleep(GRACE_MS, null, { ref: false })]);
    if (writeError) throw writeError;
    writeFileSync(log, mask.flush());
    const exit = code ?? 128 + (signal ? constants.signals[signal] : 0);
    return { exit: (ended as ShellOutcome['ended']) === 'timeout' ? TIMEOUT_EXIT : exit, ended, seconds };
  } finally {
    clearTimeout(timer);
    clearTimeout(killTimer);
    job.signal?.removeEventListener('abort', onAbort);
    for (const stream of child.stdio) stream?.destroy();
    closeSync(log);
  }
}
