import { readFileSync } from 'node:fs';

/** Whether the process whose id a sandbox's file holds is running. */
export function isRunning(box, pidFile = '../pid') {
  try {
    // A process that has ended may stay listed until its new parent collects it.
    return !/\) Z /.test(readFileSync(`/proc/${box.read(pidFile).trim()}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
