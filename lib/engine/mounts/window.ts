import { readTaskWindow, taskWindowFile } from '@/lib/engine/workspace/task-window';
import { writeText } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import { TERMINAL } from './manifest';

/** A task's window runs from its first mount to its last unmount. Cost, and commits without an id, are taken from it. */
export async function noteWindow(
  stateDir: string,
  task: string,
  { holder = TERMINAL, ended = false }: { holder?: string; ended?: boolean },
): Promise<void> {
  const before = readTaskWindow(stateDir, task);
  const now = new Date().toISOString();
  const sessions = unique([...(before?.sessions ?? []), holder]).filter((each) => each !== TERMINAL);
  const window = { ...before, started: before?.started ?? now, ended: ended ? now : undefined, sessions };
  await writeText(taskWindowFile(stateDir, task), `${JSON.stringify(window, null, 2)}\n`);
}
