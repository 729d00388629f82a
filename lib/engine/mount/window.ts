import path from 'node:path';
import * as z from 'zod';
import { writeText } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';
import { fileNameOf } from '@/lib/system/names';
import { unique } from '@/lib/system/words';
import { TERMINAL } from './manifest';

const schema = z.object({ started: z.string().optional(), sessions: z.array(z.string()).default([]) });

/** A task's window runs from its first mount to its last unmount. Cost and commits without an id are taken from it. */
export async function noteWindow(
  stateDir: string,
  task: string,
  { holder = TERMINAL, ended = false }: { holder?: string; ended?: boolean },
): Promise<void> {
  const file = path.join(stateDir, 'state', 'tasks', `${fileNameOf(task)}.json`);
  const before = schema.parse(readJson(file) ?? {});
  const now = new Date().toISOString();
  const sessions = unique([...before.sessions, holder]).filter((each) => each !== TERMINAL);
  const window = { started: before.started ?? now, ...(ended && { ended: now }), sessions };
  await writeText(file, `${JSON.stringify(window, null, 2)}\n`);
}
