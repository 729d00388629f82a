import path from 'node:path';
import * as z from 'zod';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { withLock, writeText } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';

const loginSchema = z.object({ server: z.string(), token: z.string() });
export type Login = z.infer<typeof loginSchema>;

/** In the home, so that no token lies in a folder that could be committed. */
export const loginsFile = (env: Environment): string => path.join(deckHome(env), 'logins.json');

/** By the root of each workspace. */
export function readLogins(env: Environment): Record<string, Login> {
  const file = loginsFile(env);
  const logins = z.record(z.string(), loginSchema).safeParse(readJson(file) ?? {});
  if (logins.success) return logins.data;
  throw new DeckError('invalid_file', 'This is not a list of logins.', 'Delete it, and run "deck login".', { file });
}

export function putLogin(env: Environment, root: string, login: Login | null): Promise<void> {
  const file = loginsFile(env);
  return withLock(file, async () => {
    const { [root]: _replaced, ...others } = readLogins(env);
    await writeText(file, `${JSON.stringify(login ? { ...others, [root]: login } : others, null, 2)}\n`, {
      mode: 0o600,
    });
  });
}
