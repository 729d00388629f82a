import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { version } from '@/package.json';
import { DeckError } from './errors';

export const VERSION: string = version;

/** A file that ships with deck. `bin/deck.cjs` names the package's folder, which no bundle can know. */
export function packagePath(...parts: string[]): string {
  return path.join(/* turbopackIgnore: true */ process.env.DECK_PACKAGE_ROOT ?? process.cwd(), ...parts);
}

const nearestReal = (file: string): string =>
  existsSync(file) ? realpathSync.native(file) : path.join(nearestReal(path.dirname(file)), path.basename(file));

/** Whether a path is in the packs of deck's own installation, also through a link. */
export const isShipped = (file: string): boolean =>
  `${nearestReal(file)}${path.sep}`.startsWith(`${nearestReal(packagePath('packs'))}${path.sep}`);

export function refuseShipped(file: string): void {
  if (!isShipped(file)) return;
  const message = 'This pack comes with deck: the team would not get the edit, and the next upgrade would undo it.';
  throw new DeckError('refused', message, 'Choose a pack of your team\'s, or make one with "deck pack new".', { file });
}

/** Starts this very deck again, whether or not it is on PATH. */
export const selfCommand = (): [string, string] => [process.execPath, packagePath('bin', 'deck.cjs')];
