import path from 'node:path';
import { rootCheckout } from '@/lib/engine/setup/import/git-layouts';
import { discover, type LayoutName } from '@/lib/engine/setup/import/layouts';
import { type Imported, matchUnits } from '@/lib/engine/setup/import/registry';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isDirectory, readText, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { readDraft, withEntries } from './draft';

/** A repository that the guided set-up offers. */
export interface Candidate extends Imported {
  dir: string;
  ticked: boolean;
  present: boolean;
}

/**
 * Those that are registered, those on disk, and the root's own checkout. Until some are registered, all that a layout
 * holds are ticked.
 */
export async function findCandidates(
  workspace: Workspace,
  warnings: Problem[],
): Promise<{ layouts: LayoutName[]; candidates: Candidate[] }> {
  const { root, env, repos, descriptor, packsRoots } = workspace;
  const search = { root, vars: env.vars, collections: packsRoots.map(realPath), warnings };
  const found = await discover(search);
  const before = readDraft(env, root, descriptor.file, readText(descriptor.file) ?? '');
  const onDisk = matchUnits(
    before,
    found.flatMap(({ units }) => units),
  );
  const whole = matchUnits(withEntries(env, before, onDisk), await rootCheckout(search));
  const registered = [...repos.values()].map(
    ({ name, path: given }): Imported => ({ name, path: given ?? '', change: 'unchanged' }),
  );
  const entries = new Map([...registered, ...onDisk, ...whole].map((entry) => [entry.name, entry]));
  const candidates = [...entries.values()].map((entry): Candidate => {
    const dir = realPath(workspace.resolve(entry.path || entry.name));
    const isNew = repos.size === 0 && onDisk.some(({ name }) => name === entry.name);
    return { ...entry, dir, present: isDirectory(dir), ticked: isNew || repos.has(entry.name) };
  });
  const isCollection = ({ dir, name }: Candidate): boolean =>
    !repos.has(name) && dir !== root && isDirectory(path.join(dir, '_workspaces'));
  return { layouts: found.map(({ layout }) => layout), candidates: candidates.filter((each) => !isCollection(each)) };
}
