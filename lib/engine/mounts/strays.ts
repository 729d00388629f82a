import { readdirSync } from 'node:fs';
import path from 'node:path';
import { isDirectory, isInside, realPath } from '@/lib/system/files';
import { managedFolders } from './agents';
import { type Agent, type FileEntry, type Manifest, type MountFolder, PREFIX } from './manifest';

/** A file that appeared in an agent's folders during a mount. */
export interface Stray {
  repo: string;
  path: string;
  kind: FileEntry['kind'];
  /** Where `save` puts it, or null with the reason. */
  to: { source: string; pack: string } | null;
  why: string | null;
  /** It has deck's prefix, so git does not show it while the mount lasts. */
  isHidden: boolean;
}

const KINDS: Record<string, FileEntry['kind']> = { rules: 'rule', agents: 'agent', skills: 'skill' };

/** Each file in the agents' folders of one place, with the folder that it is under. */
export function agentFilesIn(dir: string, agents: readonly Agent[]): Map<string, { folder: string; name: string }> {
  const walk = (top: string, below: string): string[] =>
    readdirSync(path.join(top, below), { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules' && name !== '__pycache__')
      .flatMap((each) => (each.isDirectory() ? walk(top, path.join(below, each.name)) : [path.join(below, each.name)]));
  return new Map(
    managedFolders(agents).flatMap((folder) => {
      const top = realPath(path.join(dir, folder));
      if (!isDirectory(top) || !isInside(dir, top)) return [];
      return walk(top, '').map((name) => [path.join(top, name), { folder, name }] as const);
    }),
  );
}

/** `claimed` has the entry of every file that any task has mounted. */
export function straysOf(
  { places, agents }: Pick<Manifest, 'places' | 'agents'>,
  claimed: (file: string) => FileEntry | undefined,
): Stray[] {
  return places.flatMap((mountFolder) => {
    const found = new Set(mountFolder.found);
    const files = agentFilesIn(mountFolder.dir, agents);
    return [...files]
      .filter(([file]) => !found.has(file) && !claimed(file))
      .map(([file, { folder, name }]): Stray => {
        const part = path.basename(folder);
        const stray = {
          repo: mountFolder.repo,
          path: file,
          kind: KINDS[part] ?? 'rule',
          isHidden: name.startsWith(PREFIX),
        };
        const top = path.join(file.slice(0, -name.length), name.split('/')[0] ?? '');
        const beside = [...files.keys()].filter((other) => other.startsWith(`${top}/`)).map(claimed);
        return { ...stray, ...saveTargetOf(mountFolder, folder, name, beside.find(Boolean), top) };
      });
  });
}

function saveTargetOf(
  { repo, pack }: MountFolder,
  folder: string,
  name: string,
  beside: FileEntry | undefined,
  top: string,
): Pick<Stray, 'to' | 'why'> {
  const part = path.basename(folder);
  const leftOut = (why: string): Pick<Stray, 'to' | 'why'> => ({ to: null, why });
  if (!name.startsWith(PREFIX)) return leftOut(`its name does not begin with ${PREFIX}; rename it to have it saved`);
  if (!(part in KINDS) || folder.startsWith('.cursor'))
    return leftOut("it is in this agent's own format; write it as a rule in a pack");
  // A new file of a mounted skill belongs to the pack of that skill.
  if (beside?.source && beside.pack) {
    const skill = beside.source.slice(0, -path.relative(top, beside.path).length);
    return { to: { source: path.join(skill, ...name.split('/').slice(1)), pack: beside.pack }, why: null };
  }
  if (!pack) return leftOut(`${repo} has no pack; make one with "deck pack new", and mount again`);
  return { to: { source: path.join(pack.dir, part, name.slice(PREFIX.length)), pack: pack.name }, why: null };
}
