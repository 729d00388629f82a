import { readTaskWindow, taskWindowFile } from '@/lib/engine/workspace/task-window';
import type { Variables } from '@/lib/system/environment';
import { writeText } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import type { MountChange, MountDraft } from './change';
import { TERMINAL } from './manifest';

/** `hooked` is the session that a hook's input names. */
export const holderOf = (vars: Variables, hooked?: string): string =>
  hooked || vars.CLAUDE_CODE_SESSION_ID || vars.CLAUDE_SESSION_ID || TERMINAL;

const liveDrafts = (change: MountChange): MountDraft[] => change.all().filter(({ manifest }) => !manifest.leftover);

/** Holds the mounts of this terminal, and those that a `/clear` left without a holder. Returns their tasks. */
export function addHolder(change: MountChange, session: string, holder: string): string[] {
  return liveDrafts(change).flatMap(({ manifest }) => {
    if (manifest.session !== session && manifest.holders.length > 0 && !manifest.holders.includes(holder)) return [];
    if (!manifest.holders.includes(holder)) manifest.holders.push(holder);
    return [manifest.task];
  });
}

/** Returns the mounts that the holder had. Every terminal has the same name, so only its own session's count. */
export function removeHolder(change: MountChange, session: string, holder: string): MountDraft[] {
  const held = liveDrafts(change).filter(
    ({ manifest }) => manifest.holders.includes(holder) && (holder !== TERMINAL || manifest.session === session),
  );
  for (const { manifest } of held) manifest.holders = manifest.holders.filter((each) => each !== holder);
  return held;
}

/** A task's window runs from its first mount to its last unmount. Cost, and commits without an id, are taken from it. */
export async function recordTaskWindow(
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
