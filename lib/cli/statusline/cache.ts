import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { deckHome } from '@/lib/engine/workspace/selection';
import { sessionId } from '@/lib/engine/workspace/session';
import type { Environment } from '@/lib/system/environment';
import { areUnchanged } from '@/lib/system/file-stamps';
import { digest } from '@/lib/system/names';
import { VERSION } from '@/lib/system/package';
import type { Reading } from './read';

/** The last reading, for as long as the variables and every path that it looked at stand as they did. */
export async function currentReading(given: Environment): Promise<Reading> {
  // Finding the session may start tmux, so it is done once.
  const env = { ...given, vars: { ...given.vars, DECK_SESSION: sessionId(given) } };
  const vars = Object.entries(env.vars).filter(([name]) => /^(DECK_|CLAUDE_PLUGIN_OPTION_|HOME$)/.test(name));
  const key = digest(JSON.stringify([VERSION, env.scope, vars]));
  const file = path.join(deckHome(env), 'cache', 'statusline', `${digest(`${env.cwd} ${env.vars.DECK_SESSION}`)}.json`);
  const unchanged = ifPossible((): Reading | undefined => {
    const last: Reading & { key: string } = JSON.parse(readFileSync(file, 'utf8'));
    return last.key === key && areUnchanged(last.stamps) ? last : undefined;
  });
  if (unchanged) return unchanged;
  const reading = await (await import('./read')).readStatus(env);
  ifPossible(() => {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify({ ...reading, key }), { mode: 0o600 });
  });
  return reading;
}

/** For what the status line can do without, such as a file that is torn or a disk that is full. */
export function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
