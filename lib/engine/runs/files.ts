import path from 'node:path';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { fileNameOf } from '@/lib/system/names';

export const logsDir = (stateDir: string): string => path.join(recordsDir(stateDir), 'logs');

/** A check's log. Its name is derived, so no record or request can point at another file. */
export function logFile(stateDir: string, run: string, check: string): string {
  return path.join(logsDir(stateDir), run, `${fileNameOf(check)}.log`);
}

/** The copies that scripts and CI artifacts read. deck never reads them back. */
export function exportFiles(stateDir: string, task: string): { record: string; logs: string } {
  const dir = path.join(stateDir, 'gates');
  return { record: path.join(dir, `${fileNameOf(task)}.json`), logs: path.join(dir, 'logs', fileNameOf(task)) };
}
