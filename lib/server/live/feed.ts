import { type EventRow, eventsAfter, lastEventSeq } from '@/db/queries/activity';
import { readCodeState } from '@/lib/engine/change/all-checkouts';
import { Knowledge } from '@/lib/engine/knowledge';
import { runtime, serverRecords } from '@/lib/server/runtime';
import { KnowledgeFiles } from './knowledge-files';

export type Change = Omit<EventRow, 'seq'>;
type Listener = (change: Change) => void;

const POLL_MS = 500;
/** Asking git costs a few processes for each checkout, so the pause grows with the time that it took. */
const CODE_POLL = { ms: 2000, timesTaken: 20 };
const EVENTS_PER_POLL = 500;

/** What changed in the records and in the files. One poll serves every stream, and none runs while nobody listens. */
class Feed {
  private readonly listeners = new Set<Listener>();
  private readonly files = new KnowledgeFiles(runtime().env);
  private seq = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Kept while nobody listens: a page may have been drawn before a change that comes ahead of its stream. */
  private code: { state?: string | undefined; changed?: Change; dueAt: number } = { dueAt: 0 };

  /** Returns the way to stop listening. */
  listen(since: number, listener: Listener): () => void {
    if (this.listeners.size === 0) {
      this.seq = lastEventSeq(serverRecords());
      this.files.scan();
      if (Number.isFinite(this.code.dueAt)) this.code.dueAt = 0;
      this.pollCode().catch(console.error);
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
    const last = eventsAfter(serverRecords(), this.seq - 1, 1).map(recorded);
    return [...last, newest && edited(...newest), this.code.changed].flatMap((change) => change ?? []);
  }

  private async pollCode(): Promise<void> {
    const [started, before] = [Date.now(), this.code.state];
    if (started < this.code.dueAt) return;
    this.code.dueAt = Number.POSITIVE_INFINITY;
    // A broken file is on every page already.
    const state = await readCodeState(new Knowledge(runtime().env)).then(
      (read) => read?.all,
      () => before,
    );
    const dueAt = Date.now() + Math.max(CODE_POLL.ms, CODE_POLL.timesTaken * (Date.now() - started));
    this.code = { ...this.code, state, dueAt };
    if (state === before) return;
    const change = { kind: 'code.changed', subject: 'checkouts', task: null, at: new Date().toISOString() };
    this.code.changed = change;
    for (const listener of this.listeners) listener(change);
  }

  private poll(): void {
    this.pollCode().catch(console.error);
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
