import type { Variables } from '@/lib/system/environment';
import type { Change, Draft } from './change';
import { TERMINAL } from './manifest';

/** `hooked` is the session that a hook's input names. */
export const holderOf = (vars: Variables, hooked?: string): string =>
  hooked || vars.CLAUDE_CODE_SESSION_ID || vars.CLAUDE_SESSION_ID || TERMINAL;

const liveDrafts = (change: Change): Draft[] =>
  change.tasks.flatMap((task) => change.of(task) ?? []).filter(({ manifest }) => !manifest.leftover);

/** Holds the mounts of this terminal, and those that a `/clear` left without a holder. Returns their tasks. */
export function hold(change: Change, session: string, holder: string): string[] {
  return liveDrafts(change).flatMap(({ manifest }) => {
    if (manifest.session !== session && manifest.holders.length > 0 && !manifest.holders.includes(holder)) return [];
    if (!manifest.holders.includes(holder)) manifest.holders.push(holder);
    return [manifest.task];
  });
}

/** Returns the mounts that the holder had. Every terminal has the same name, so only its own session's count. */
export function letGo(change: Change, session: string, holder: string): Draft[] {
  const held = liveDrafts(change).filter(
    ({ manifest }) => manifest.holders.includes(holder) && (holder !== TERMINAL || manifest.session === session),
  );
  for (const { manifest } of held) manifest.holders = manifest.holders.filter((each) => each !== holder);
  return held;
}
