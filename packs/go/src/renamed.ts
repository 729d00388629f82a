// A new major version has a new module path, so a consumer that is not adapted would go on using the published one.
// It gets a copy of the changed module under the path that it still imports.
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { editGoFile, readGoFile } from './go';

export interface Target {
  link: LinkRequest;
  /** The upstream's path after the change. */
  modulePath: string;
  /** What the consumer has to load: the upstream's folder, or the copy. */
  dir: string;
}

export function targetOf(link: LinkRequest, store: string): Target {
  const modulePath = readGoFile(path.join(link.dir, 'go.mod')).Module?.Path ?? link.name;
  return {
    link,
    modulePath,
    dir: modulePath === link.name ? link.dir : path.join(store, 'renamed', link.name.replaceAll('/', '+')),
  };
}

const sourcesIn = (cwd: string): string[] => globSync('**/*.go', { cwd });

function renamedSource(file: string, { link, modulePath }: Target): string {
  // Latin-1 keeps every byte.
  const text = readFileSync(path.join(link.dir, file), 'latin1');
  return ['"', '/'].reduce((each, end) => each.replaceAll(`"${modulePath}${end}`, `"${link.name}${end}`), text);
}

export function writeRenamed(target: Target): void {
  const { link, dir } = target;
  // As in a published module, there are no nested modules and no symbolic links.
  const filter = (file: string): boolean =>
    file === link.dir ||
    (path.basename(file) !== '.git' && !lstatSync(file).isSymbolicLink() && !existsSync(path.join(file, 'go.mod')));
  rmSync(dir, { recursive: true, force: true });
  cpSync(link.dir, dir, { recursive: true, filter });
  for (const file of sourcesIn(dir)) writeFileSync(path.join(dir, file), renamedSource(file, target), 'latin1');
  editGoFile(path.join(dir, 'go.mod'), [`-module=${link.name}`]);
}

export const isTrueCopy = (target: Target): boolean =>
  sourcesIn(target.dir).every(
    (file) => readFileSync(path.join(target.dir, file), 'latin1') === renamedSource(file, target),
  );
