import { statSync } from 'node:fs';
import path from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { type EventRow, eventsAfter, lastEventSeq } from '@/db/queries/activity';
import { reportedOutsideGit } from '@/db/queries/bundles';
import { allSources } from '@/lib/engine/board/sources';
import { readCodeState } from '@/lib/engine/change/code-state';
import { Knowledge } from '@/lib/engine/knowledge';
import { sharedDir } from '@/lib/engine/metrics/store';
import { locate } from '@/lib/engine/workspace/location';
import type { Environment } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { isDirectory } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import { authenticate } from './auth';
import { runtime, serverRecords } from './runtime';

const HEARTBEAT_MS = 15_000;

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  // These two keep Next's compression and nginx's buffers from holding events back.
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/** Server-sent events. With `?since=` (epoch milliseconds) it opens with a change if there has been one since. */
export async function eventStream(request: Request): Promise<Response> {
  await authenticate(request);
  const since = Number(new URL(request.url).searchParams.get('since')) || Date.now();
  const { stopping } = runtime();
  let release = (): void => {};

  const stream = new ReadableStream<string>({
    start(controller) {
      let open = true;
      const end = (): void => {
        if (open) controller.close();
        release();
      };
      // A stream must not outlive its session or token.
      const send = (text: string): void => {
        authenticate(request).then(() => open && controller.enqueue(text), end);
      };
      controller.enqueue('retry: 2000\n\n');
      const leave = sharedFeed().listen(since, (change) => send(`event: change\ndata: ${JSON.stringify(change)}\n\n`));
      const heartbeat = setInterval(() => send(': heartbeat\n\n'), HEARTBEAT_MS);
      release = () => {
        open = false;
        leave();
        clearInterval(heartbeat);
        stopping.removeEventListener('abort', end);
      };
      stopping.addEventListener('abort', end);
      request.signal.addEventListener('abort', end);
      if (stopping.aborted || request.signal.aborted) end();
    },
    cancel: () => release(),
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), { headers: HEADERS });
}

type Change = Omit<EventRow, 'seq'>;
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
    const last = eventsAfter(serverRecords(), this.seq - 1, 1).map(changeOfEvent);
    return [...last, newest && changeOfFile(...newest), this.code.changed].flatMap((change) => change ?? []);
  }

  private async pollCode(): Promise<void> {
    const [started, before] = [Date.now(), this.code.state];
    if (started < this.code.dueAt) return;
    this.code.dueAt = Number.POSITIVE_INFINITY;
    // A broken file is on every page already.
    const state = await readCodeState(new Knowledge(runtime().env), reportedOutsideGit(serverRecords())).then(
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
      const changes = [...rows.map(changeOfEvent), ...this.files.scan().map((file) => changeOfFile(file, Date.now()))];
      for (const change of changes) for (const listener of this.listeners) listener(change);
    } catch (error) {
      // The next poll starts from the same place.
      console.error(error);
    }
  }
}

const changeOfEvent = ({ kind, subject, task, at }: EventRow): Change => ({ kind, subject, task, at });

function changeOfFile(file: string, at: number): Change {
  return { kind: 'knowledge.changed', subject: file, task: null, at: new Date(at).toISOString() };
}

let feed: Feed | undefined;

function sharedFeed(): Feed {
  feed ??= new Feed();
  return feed;
}

type Glob = [dir: string, patterns: string[]];

/** Notices edits by comparing change times, which also works on the network and container mounts that watchers miss. */
class KnowledgeFiles {
  private times = new Map<string, number>();
  private globs: Glob[] | undefined;

  constructor(private readonly env: Environment) {}

  /** The files that were edited, added or removed since the last scan. */
  scan(): string[] {
    const before = this.times;
    this.globs ??= this.findGlobs();
    this.times = changeTimes(this.globs);
    if (differences(before, this.times).length === 0) return [];
    // The edit may have pointed the workspace at other packs.
    this.globs = this.findGlobs();
    this.times = changeTimes(this.globs);
    return differences(before, this.times);
  }

  /** The file that was changed last, and when. */
  newest(): [file: string, at: number] | undefined {
    return [...this.times].sort(([, a], [, b]) => b - a)[0];
  }

  private findGlobs(): Glob[] {
    const state: Glob = [locate(this.env).stateDir, ['*.yaml', 'state/toggles-*.yaml']];
    const beside = (file: string): Glob => [path.dirname(file), ['*.{yaml,yml}']];
    try {
      const knowledge = new Knowledge(this.env);
      const { workspace } = knowledge;
      const { descriptor, packsRoots, namedPacks } = workspace;
      const boards = knowledge.part(allSources).flatMap((source) => ('file' in source ? [source.file] : []));
      return [
        state,
        beside(descriptor.file),
        ...boards.map((file): Glob => [path.dirname(file), [escapePath(path.basename(file))]]),
        ...packsRoots.map((dir): Glob => [dir, ['_workspaces/**', '_repos/**']]),
        ...namedPacks.map((dir): Glob => [dir, ['{config,rules,scripts}/**']]),
        ...[sharedDir(workspace) ?? []]
          .flat()
          .filter(isDirectory)
          .map((dir): Glob => [dir, ['*.{jsonl,gaps}']]),
      ];
    } catch (error) {
      // Keep watching, to see the repair.
      const broken = isDeckError(error) && error.source ? [beside(error.source.file)] : [];
      return [...new Map([...(this.globs ?? [state]), ...broken].map((place) => [String(place), place])).values()];
    }
  }
}

function changeTimes(globs: readonly Glob[]): Map<string, number> {
  const ignore = ['**/node_modules/**'];
  const files = globs.flatMap(([cwd, patterns]) => globSync(patterns, { cwd, ignore, absolute: true }));
  return new Map(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0]));
}

function differences(a: Map<string, number>, b: Map<string, number>): string[] {
  return unique([...a.keys(), ...b.keys()]).filter((file) => a.get(file) !== b.get(file));
}
