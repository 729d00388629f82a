import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { Environment } from '@/lib/system/environment';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { readJson, withLock, writeText } from '@/lib/system/files';
import type { Server, Unreachable } from './team-client';

/** The team server of one command, and how the command has fared with it. */
export interface Team extends Server {
  /** What named it. */
  from: 'DECK_SERVER' | 'login';
  /** In a pipeline, whose machine is gone afterwards, so nothing can wait for a later command. */
  isCi: boolean;
  /** The last try, if it failed. */
  failure?: { error: Unreachable; at: number } | undefined;
  /** Its patience in CI is spent. */
  gaveUp?: boolean;
  /** Set once an answer came from this machine in the server's place. `copied` is when the server gave it, if ever. */
  offline?: { copied: string | null } | undefined;
  /** The outbox is sent by one loop at a time. */
  sending?: Promise<unknown>;
  /** How much of each log the server is known to have. */
  logsSent: Map<string, number>;
  /** What the server refused during this command. */
  refused: Map<string, string>;
}

/** The variables, else this workspace's login. A server never passes its records on. */
export function findTeam(knowledge: Knowledge): Team | null {
  const { vars, pinned } = knowledge.env;
  if (pinned) return null;
  const named = vars.DECK_SERVER?.trim() ? serverAddress(vars.DECK_SERVER, 'DECK_SERVER') : null;
  const given = vars.DECK_TOKEN?.trim();
  const logins = named && given ? {} : readLogins(knowledge.env);
  const own = Object.keys(logins).length > 0 ? logins[rootOf(knowledge) ?? ''] : undefined;
  const login = [own, ...Object.values(logins)].find((each) => each?.server === (named ?? own?.server));
  const address = named ?? own?.server;
  if (!address) return null;
  const isCi = !['', 'false', '0'].includes(vars.CI ?? '');
  return {
    address,
    token: given ? tokenIn(given, 'DECK_TOKEN') : (login?.token ?? null),
    from: named ? 'DECK_SERVER' : 'login',
    isCi,
    logsSent: new Map(),
    refused: new Map(),
  };
}

/** Null outside a workspace, where a command can still ask the server. */
export function rootOf(knowledge: Knowledge): string | null {
  try {
    return knowledge.location.root;
  } catch (error) {
    if (isDeckError(error) && error.code === 'no_workspace') return null;
    throw error;
  }
}

/** Anything else would fail as a header, in an error that quotes it. */
export function tokenIn(text: string, where: string): string {
  if (/^[\x21-\x7e]+$/.test(text.trim())) return text.trim();
  throw new DeckError('invalid_input', `${where} is not a token.`, 'Give the token alone, on one line.');
}

const loginSchema = z.object({ server: z.string(), token: z.string() });
type Login = z.infer<typeof loginSchema>;

/** In the home, so that no token lies in a folder that could be committed. */
const loginsFile = (env: Environment): string => path.join(deckHome(env), 'logins.json');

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

/** A team server's origin. `where` names what gave the text. The text is not quoted: it may be a pasted token. */
export function serverAddress(text: string, where: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.origin;
  const next = 'Write it with a scheme and no password, such as https://deck.example.com.';
  throw new DeckError('invalid_input', `${where} is not the address of a server.`, next);
}
