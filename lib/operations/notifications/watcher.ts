import { setImmediate as breathe } from 'node:timers/promises';
import { eventsAfter, lastEventSeq } from '@/db/queries/events';
import { allChannels } from '@/db/queries/notifications';
import { TaskFinder } from '@/lib/engine/board/finder';
import type { Context } from '@/lib/operations/context';
import { isDeckError } from '@/lib/system/errors';
import { tasksInFlight, tellConsultations, tellVerdict } from './changes';

/** A run sends its reports just before its start, and the verdict between the two is nobody's news. */
const QUIET_MS = 5000;
/** An edit to a pack, or another task's commit, changes a verdict without an event of its own. */
const SWEEP_MS = 60_000;
const EVENTS_PER_LOOK = 1000;

/** Decides when to look for changes. It keeps nothing that a restart could lose: its first look is at everything. */
export class Watcher {
  private seq: number | undefined;
  private sweepAt = 0;
  /** When each task is next looked at. */
  private readonly due = new Map<string, number>();

  constructor(private readonly address: string) {}

  async look(context: Context, now = Date.now()): Promise<void> {
    const db = await context.records();
    if (allChannels(db).length === 0) {
      [this.seq, this.sweepAt] = [undefined, 0];
      return;
    }
    this.seq ??= lastEventSeq(db);
    const events = eventsAfter(db, this.seq, EVENTS_PER_LOOK);
    this.seq = events.at(-1)?.seq ?? this.seq;
    for (const { task } of events) if (task !== null) this.due.set(task, now + QUIET_MS);

    const isSweep = now >= this.sweepAt;
    if (isSweep) {
      this.sweepAt = now + SWEEP_MS;
      for (const task of tasksInFlight(db)) if (!this.due.has(task)) this.due.set(task, now + QUIET_MS);
    }
    if (isSweep || events.some(({ kind }) => kind.startsWith('ask.')))
      unlessBroken(() => tellConsultations(db, context.knowledge, this.address));

    let finder: TaskFinder | undefined;
    for (const [task, at] of [...this.due]) {
      // With events that it has not read, a task may not be quiet after all.
      if (at > now || context.signal?.aborted || hasNews(eventsAfter(db, this.seq, EVENTS_PER_LOOK), task)) continue;
      this.due.delete(task);
      unlessBroken(() => {
        finder ??= new TaskFinder(context.knowledge);
        if (!tellVerdict(db, context.knowledge, task, this.address, finder)) this.due.set(task, now + QUIET_MS);
      });
      await breathe();
    }
  }
}

const hasNews = (events: { task: string | null }[], task: string): boolean =>
  events.some((event) => event.task === task);

/** A broken file is on every page already, and the next sweep tries again. */
function unlessBroken(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!isDeckError(error)) throw error;
  }
}
