import * as z from 'zod';
import type { Db } from '@/db/open';
import { aboutSchema } from '@/lib/engine/activity/act';
import type { Knowledge } from '@/lib/engine/knowledge';
import { isDeckError } from '@/lib/system/errors';
import { type Problem, sourceSchema } from '@/lib/system/problems';

export const shortcutSchema = z.object({
  kind: z.string(),
  text: z.string(),
  reason: z.string().nullable(),
  /** Null when unknown, as is `at`. */
  owner: z.string().nullable(),
  at: z.string().nullable(),
  state: z.enum(['stands', 'unknown', 'ended']),
  /** Why it has ended, or why that cannot be told. */
  note: z.string().nullable(),
  task: z.string().nullable(),
  about: aboutSchema.nullable(),
  source: sourceSchema.optional(),
});
export type Shortcut = z.infer<typeof shortcutSchema>;
export type Found = Omit<Shortcut, 'kind'>;

export interface Search {
  db: Db;
  knowledge: Knowledge;
  /** What could not be read, so that a short list is never taken for the whole. */
  problems: Problem[];
}

export interface ShortcutSource {
  kind: string;
  /** Names one of them. */
  label: string;
  find(search: Search): Found[] | Promise<Found[]>;
}

/** Null, and a problem noted, when a file stands in the way. */
export async function attempt<T>({ problems }: Search, step: () => T | Promise<T>): Promise<T | null> {
  try {
    return await step();
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const { message, next, source } = error;
    problems.push({ message, next, source });
    return null;
  }
}
