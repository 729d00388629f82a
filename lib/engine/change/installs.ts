import { statSync } from 'node:fs';
import path from 'node:path';
import { unitsOfFolder } from '@/lib/engine/ecosystems/dependencies';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ecosystemsIn, readManifests } from './manifests';
import { type Source, treeOf } from './sources';

// An install writes its lockfile and its own files in either order.
const SAME_INSTALL_MS = 10_000;

const timeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The first of these units whose working copy has no install, or one that is older than its manifests. */
export async function findOutdatedInstall(
  knowledge: Knowledge,
  everySource: readonly Source[],
  units: ReadonlySet<string>,
): Promise<string | undefined> {
  const sources = everySource.filter((source) => source.units.some(({ name }) => units.has(name)));
  const ecosystems = (await ecosystemsIn(knowledge, sources)).filter(({ entry }) => entry.installed?.length);
  for (const { source, packages, ecosystem: id } of await readManifests(knowledge, ecosystems, sources)) {
    const ecosystem = ecosystems.find((each) => each.id === id);
    const needy = packages.filter(({ needs }) => needs.some(({ from }) => from !== 'workspace'));
    // One with an install of its own inside another is left to its gates.
    const roots = new Set(
      needy
        .map(({ root }) => root)
        .filter((root) => root === '.' || source.units.some(({ prefix }) => `${prefix}/`.startsWith(`${root}/`))),
    );
    for (const root of roots) {
      const members = packages.filter((each) => each.root === root);
      const unit = members.flatMap(({ dir }) => unitsOfFolder(source.units, dir)).find((name) => units.has(name));
      if (!unit || !ecosystem) continue;
      const dirs = new Set([root, ...members.map(({ dir }) => dir)]);
      const { files } = await treeOf(knowledge.env, source);
      const settings = files.filter((file) => dirs.has(path.dirname(file)) && ecosystem.isSetting(file));
      const installed = Math.max(
        ...(ecosystem.entry.installed ?? []).map((name) => timeOf(path.join(source.top, root, name))),
      );
      if (settings.some((file) => timeOf(path.join(source.top, file)) > installed + SAME_INSTALL_MS)) return unit;
    }
  }
  return undefined;
}
