import { errnoOf } from './errors';

/** Whether a process with this id exists on this machine. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Waits in a command's process group on descriptor 3. That closes when deck dies, so even a SIGKILL of deck leaves nothing running. */
export const WATCHER = '{ trap "" TERM; read -r <&3; kill -KILL 0; } >/dev/null 2>&1';

export function killGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group is gone already.
  }
}
