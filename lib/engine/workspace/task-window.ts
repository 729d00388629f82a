import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { readJson } from '@/lib/system/files';
import { fileNameOf } from '@/lib/system/names';

/** A time without a zone is local, as the earlier tool wrote it. */
const time = z
  .string()
  .refine((text) => !Number.isNaN(Date.parse(text)))
  .nullish();

/** When a task was worked on, on this machine. Loose, so that a writer keeps the keys that it does not know. */
const taskWindowSchema = z.looseObject({
  /** The first mount. */
  started: time,
  /** The last unmount. */
  ended: time,
  /** The ids of those who held its mount: an agent's sessions, or `terminal`. */
  sessions: z.array(z.string()).default([]),
});
type TaskWindow = z.infer<typeof taskWindowSchema>;

export const taskWindowFile = (stateDir: string, task: string): string =>
  path.join(stateDir, 'state', 'tasks', `${fileNameOf(task)}.json`);

/** Null when the task was never mounted here. */
export function readTaskWindow(stateDir: string, task: string): TaskWindow | null {
  const file = taskWindowFile(stateDir, task);
  const data = readJson(file);
  if (data === undefined) return null;
  const result = taskWindowSchema.safeParse(data);
  if (result.success) return result.data;
  const message = `Its "${result.error.issues[0]?.path[0]?.toString() ?? 'started'}" is not as deck writes it.`;
  throw new DeckError('invalid_file', message, 'Correct it, or delete the file and mount the task again.', { file });
}
