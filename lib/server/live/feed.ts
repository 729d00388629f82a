import { type EventRow, eventsAfter, lastEventSeq } from '@/db/queries/events';
import { runtime, serverRecords } from '@/lib/server/runtime';
import { KnowledgeFiles } from './knowledge-files';

export type Change = Omit<EventRow, 'seq'>;
type Listener = (change: Change) => void;

const POLL_MS = 500;
const EVENTS_PER_POLL = 500;

/** What changed in the records and in the files. One poll serves every stream, and none runs while nobody listens. */
class Feed {
  private readonly listeners = new Set<Listener>();
  private readonly files = new KnowledgeFiles(runtime().env);
  private seq = 0;
  private timer: NodeJS.Timeout | undefined;

  /** Returns the way to stop listening. */
  listen(since: number, listener: Listener): () => void {
    if (this.listeners.size === 0) {
      this.seq = lastEventSeq(serverRecords());
      this.files.scan();
      this.timer = setInterval(() => this.poll(), POLL_MS).unref();
    }
    this.listeners.add(listener);
    const missed = this.latest().find(({ at }) => Date.parse(at) > since);
    if (missed) listener(missed);
    return () => {
      if (this.listeners.delete(listener) && this.listeners.size === 0) clearInterval(this.timer);
    };
  }

  private latest(): Change[] {
    const newest = this.files.newest();
    return [...eventsAfter(serverRecords(), this.seq - 1, 1).map(recorded), ...(newest ? [edited(...newest)] : [])];
  }

  private poll(): void {
    try {
      const rows = eventsAfter(serverRecords(), this.seq, EVENTS_PER_POLL);
      this.seq = rows.at(-1)?.seq ?? this.seq;
      const changes = [...rows.map(recorded), ...this.files.scan().map((file) => edited(file, Date.now()))];
      for (const change of changes) for (const listener of this.listeners) listener(change);
    } catch (error) {
      // The next poll starts from the same place.
      console.error(error);
    }
  }
}

const recorded = ({ kind, subject, task, at }: EventRow): Change => ({ kind, subject, task, at });

function edited(file: string, at: number): Change {
  return { kind: 'knowledge.changed', subject: file, task: null, at: new Date(at).toISOString() };
}

let feed: Feed | undefined;

export function sharedFeed(): Feed {
  feed ??= new Feed();
  return feed;
}
