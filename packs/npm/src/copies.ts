import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { everyNameIn } from '@/lib/system/files';

/** In each copy that was linked, with the folder of its files. An install that puts the published files back removes it. */
export const MARK = '.deck-link';

/** Where `build` unpacks what would be published. */
export const packedIn = ({ out }: Pick<LinkRequest, 'out'>): string => path.join(out, 'package');

export const remove = (file: string): void => rmSync(file, { recursive: true, force: true });

export const filesIn = (dir: string): string[] =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(dir, path.join(entry.parentPath, entry.name)));

/**
 * Gives an installed package other files, and keeps its dependencies. The old files are removed and never written to,
 * since they may be hard links into a store that all of a person's projects share.
 */
export function replaceFiles(copy: string, source: string): void {
  const ownNames = (dir: string): string[] => everyNameIn(dir).filter((name) => name !== 'node_modules');
  mkdirSync(copy, { recursive: true });
  for (const name of ownNames(copy)) remove(path.join(copy, name));
  for (const name of ownNames(source)) cpSync(path.join(source, name), path.join(copy, name), { recursive: true });
}

export function symlink(target: string, place: string): void {
  remove(place);
  mkdirSync(path.dirname(place), { recursive: true });
  symlinkSync(path.relative(path.dirname(place), target), place);
}
