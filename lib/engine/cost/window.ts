import { quote } from 'shlex';
import { readTaskWindow } from '@/lib/engine/workspace/task-window';
import { DeckError } from '@/lib/system/errors';

/** Both ends count. Null is no end. */
export interface Window {
  since: Date | null;
  until: Date | null;
  /** In words. */
  label: string;
}

/** Something without a time is only in the window that has no ends. */
export const isWithin = ({ since, until }: Window, at: number): boolean =>
  (!since || at >= since.getTime()) && (!until || at <= until.getTime());

export function windowBetween(since: Date | null, until: Date | null): Window {
  if (since && until && since > until)
    throw new DeckError('invalid_input', 'The window ends before it begins.', 'Swap --since and --until.');
  const ends = [since && `from ${since.toISOString()}`, until && `until ${until.toISOString()}`];
  return { since, until, label: ends.filter(Boolean).join(' ') || 'the whole session' };
}

/** From the first mount to the last unmount, else to the last gate run, else to now. `sessions` held its mount. */
export function windowOfTask(
  stateDir: string,
  task: string,
  lastRun: string | undefined,
): Window & { sessions: string[] } {
  const { started, ended, sessions = [] } = readTaskWindow(stateDir, task) ?? {};
  if (!started) {
    const next = `Begin a task with "deck mount --task ${quote(task)}". For earlier work, give --since and --until in place of --task.`;
    throw new DeckError('not_found', `The cost of ${task} is unknown: it was never mounted on this machine.`, next);
  }
  const since = new Date(started);
  const later = (time: string | null | undefined): Date | null =>
    time && new Date(time) >= since ? new Date(time) : null;
  const until = later(ended) ?? later(lastRun);
  const end = until ? `its last ${later(ended) ? 'unmount' : 'gate run'} (${until.toISOString()})` : 'now';
  const label = `${task}, from its first mount (${since.toISOString()}) to ${end}`;
  return { since, until, label, sessions: sessions.filter((id) => id !== 'terminal') };
}
