import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { namesIn, writeText } from '@/lib/system/files';
import { fileNameOf } from '@/lib/system/names';
import { type Problem, problemSchema } from '@/lib/system/problems';
import { taskSchema } from './task';
import { ticketSchema } from './ticket';

const cachedResponseSchema = z.object({
  /** Epoch seconds. Null when no read has ever worked. */
  read_at: z.number().nullable(),
  tried_at: z.number(),
  /** Why the last try failed. The rest is then from an earlier one. */
  failure: problemSchema.nullable(),
  partial: z.boolean(),
  tickets: z.array(ticketSchema),
  /** From a command. */
  tasks: z.array(taskSchema),
});
export type CachedResponse = z.infer<typeof cachedResponseSchema>;
export type Fetched = Partial<Pick<CachedResponse, 'partial' | 'tickets' | 'tasks'>>;

/**
 * The last answers of one tracker or command: its list, and single tickets that were asked for by id.
 * Fetching only ever writes here, and the board is read from here, so every surface sees the same. It is disposable.
 */
export class SourceCache {
  private readonly base: string;

  constructor(stateDir: string, key: string) {
    this.base = path.join(stateDir, 'board-cache', key);
  }

  /** The list, or with an id that one ticket's answer: no ticket in it means that there is none. */
  read(id?: string): CachedResponse | null {
    return readResponse(this.fileOf(id));
  }

  singleTickets(): CachedResponse[] {
    return namesIn(this.base).flatMap((name) =>
      name.endsWith('.json') ? (readResponse(path.join(this.base, name)) ?? []) : [],
    );
  }

  /** `started` is when the request was sent, in milliseconds: a slow answer must not pass for newer than it is. */
  async store(fetched: Fetched, started: number, id?: string): Promise<void> {
    const at = started / 1000;
    const storedAt = this.read(id)?.read_at ?? 0;
    if (storedAt > at && storedAt <= Date.now() / 1000) return;
    await this.write({ ...NO_RESPONSE, ...fetched, read_at: at, tried_at: at }, id);
  }

  storeFailure(failure: Problem, id?: string): Promise<void> {
    return this.write({ ...(this.read(id) ?? NO_RESPONSE), failure, tried_at: Date.now() / 1000 }, id);
  }

  private write(response: CachedResponse, id: string | undefined): Promise<void> {
    return writeText(this.fileOf(id), JSON.stringify(response));
  }

  private fileOf(id: string | undefined): string {
    return id === undefined ? `${this.base}.json` : path.join(this.base, `${fileNameOf(id)}.json`);
  }
}

const NO_RESPONSE: CachedResponse = {
  read_at: null,
  tried_at: 0,
  failure: null,
  partial: false,
  tickets: [],
  tasks: [],
};

function readResponse(file: string): CachedResponse | null {
  try {
    return cachedResponseSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    // Absent, damaged or of another shape: the source then reads as not fetched yet.
    return null;
  }
}
