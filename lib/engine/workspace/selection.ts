import path from 'node:path';
import { type Environment, resolvePath, userHome } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { readText } from '@/lib/system/files';

/** The workspace name whose layers apply to every workspace. */
export const ALL = 'all';
/** The scope name that means no scope. */
export const NO_SCOPE = 'default';

export interface Selection {
  workspace: string;
  scope: string;
}

/** `~/.deck`: what this machine remembers across workspaces. */
export function deckHome(env: Environment): string {
  const given = env.vars.DECK_HOME_STATE;
  return given ? resolvePath(env, env.cwd, given) : path.join(userHome(env), '.deck');
}

export const selectionFile = (env: Environment): string => path.join(deckHome(env), 'selected');
export const namedStateDir = (env: Environment, name: string): string => path.join(deckHome(env), 'workspaces', name);

/** Reads `workspace/scope`; a bare name means `all/<name>`. */
export function parseSelection(text: string, file?: string): Selection {
  const parts = text.trim().split('/');
  const [workspace, scope] = parts.length === 1 ? [ALL, parts[0]] : parts;
  if (!workspace || !scope || parts.length > 2 || parts.some((part) => /^\.|[\\\p{Cc}]/u.test(part))) {
    const next = 'Write it as workspace/scope, such as shop/default.';
    throw new DeckError('invalid_input', `"${text.trim()}" names no scope.`, next, file ? { file } : undefined);
  }
  return { workspace, scope };
}

export function readSelection(env: Environment): Selection | null {
  const file = selectionFile(env);
  const text = readText(file)?.trim();
  return text ? parseSelection(text, file) : null;
}

export interface Root {
  root: string;
  /** Which rule found the root, in words. */
  source: string;
}

export interface Location extends Root {
  stateDir: string;
  /** The selection, when it is about this root. */
  selection: Selection | null;
  /** On a team server, whose root is the collection: the workspace that it serves, and the top of its git clone. */
  hosted?: { workspace: string; clone: string };
}

/** The source of a root that is no workspace yet. */
export const GUIDED_SETUP_SOURCE = 'the folder in which "deck serve" began a set-up';
