import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { fileNameOf } from '@/lib/system/names';
import { findCheckout } from './find-checkout';

export const DATABASE = 'deck.db';
/** In the state folder, and says where its records are. It tells records that were lost from none yet. */
export const MARKER = 'records-at';
/** In `.deck/`, and keeps the records there. */
export const KEEP_HERE = 'keep-records';

/** Whether a name at the top of a state folder belongs with the database. */
export const isRecordName = (name: string): boolean =>
  name.startsWith(DATABASE) || ['logs', 'advisors', 'session.key'].includes(name);

const homes = new Map<string, string>();

/** Where the records belong. `git clean` would take a `.deck/` in a checkout, but leaves git's own folder alone. */
export function recordsHome(stateDir: string): string {
  if (path.basename(stateDir) !== '.deck' || existsSync(path.join(stateDir, KEEP_HERE))) return stateDir;
  const home = homes.get(stateDir) ?? homeInGit(path.dirname(stateDir)) ?? stateDir;
  homes.set(stateDir, home);
  return home;
}

function homeInGit(root: string): string | null {
  const checkout = findCheckout(root);
  if (!checkout) return null;
  // Not in a worktree's own git folder, which git prunes.
  const worktree = checkout.mainTop ? `worktree-${path.basename(checkout.gitDir)}` : '';
  const place = path.join(worktree, path.relative(checkout.top, root));
  return path.join(checkout.commonDir, place === '.' ? 'deck' : `deck-${fileNameOf(place)}`);
}

/** The folders that hold a database of this state folder. There should be one, or none yet. */
export function foldersWithDatabase(stateDir: string): string[] {
  const found = [...new Set([stateDir, recordsHome(stateDir)])].filter(holdsDatabase);
  const marked = found.length > 0 ? null : readMarker(stateDir);
  return marked && holdsDatabase(marked.records) && !isCopyOf(marked.state, stateDir) ? [marked.records] : found;
}

const holdsDatabase = (dir: string): boolean => existsSync(path.join(dir, DATABASE));

const isCopyOf = (original: string, stateDir: string): boolean => original !== stateDir && existsSync(original);

/** For a copy of a state folder whose records lay elsewhere: the original's, of which it is to get a copy. */
export function recordsToCopy(stateDir: string): string | null {
  const marked = foldersWithDatabase(stateDir).length > 0 ? null : readMarker(stateDir);
  return marked && holdsDatabase(marked.records) ? marked.records : null;
}

/** Where the records are now. They move to their home when the database is next opened with nobody using it. */
export const recordsDir = (stateDir: string): string => foldersWithDatabase(stateDir)[0] ?? recordsHome(stateDir);

export const databaseFile = (stateDir: string): string => path.join(recordsDir(stateDir), DATABASE);

/** Also when they were lost, so that nobody takes that for having none. */
export const hasRecords = (stateDir: string): boolean =>
  existsSync(databaseFile(stateDir)) || readMarker(stateDir) !== null;

const markerSchema = z.tuple([z.string(), z.string(), z.literal('')]);

export const markerText = (stateDir: string, records: string): string => `${stateDir}\n${records}\n`;

export function readMarker(stateDir: string): { state: string; records: string } | null {
  const file = path.join(stateDir, MARKER);
  const lines = existsSync(file) ? markerSchema.safeParse(readFileSync(file, 'utf8').split('\n')).data : undefined;
  return lines ? { state: lines[0], records: lines[1] } : null;
}
