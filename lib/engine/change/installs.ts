import { statSync } from 'node:fs';
import path from 'node:path';
import { unitsOfFolder } from '@/lib/engine/ecosystems/dependencies';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ancestorsOf, isFile } from '@/lib/system/files';
import { ecosystemsIn, readManifests } from './manifests';
import { type Source, treeOf } from './sources';

// An install writes its lockfile and its own files in either order.
const SAME_INSTALL_MS = 10_000;

const timeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Why the working copy of one of these units may not use what its manifests ask for, as a clause. */
export async function reasonToDistrustInstall(
  knowledge: Knowledge,
  everySource: readonly Source[],
  units: ReadonlySet<string>,
): Promise<string | null> {
  const sources = everySource.filter((source) => source.units.some(({ name }) => units.has(name)));
  const ecosystems = (await ecosystemsIn(knowledge, sources)).filter(
    ({ entry }) => entry.installed?.length || entry.found_upward?.length || entry.stage_only,
  );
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
      const { installed: written = [], found_upward = [], stage_only } = ecosystem.entry;
      if (stage_only) return `${unit} needs a ${id} install of its own`;
      const { files } = await treeOf(knowledge.env, source);
      const foreign = found_upward
        .flatMap(
          (name) =>
            ancestorsOf(path.join(source.top, root))
              .map((dir) => path.join(dir, name))
              .find(isFile) ?? [],
        )
        .find((file) => !files.includes(path.relative(source.top, file)));
      if (foreign) return `${unit} would use ${foreign}, which will not merge`;
      const dirs = new Set([root, ...members.map(({ dir }) => dir)]);
      const settings = files.filter((file) => dirs.has(path.dirname(file)) && ecosystem.isSetting(file));
      const installed = Math.max(...written.map((name) => timeOf(path.join(source.top, root, name))));
      if (
        written.length > 0 &&
        settings.some((file) => timeOf(path.join(source.top, file)) > installed + SAME_INSTALL_MS)
      )
        return `the install of ${unit} is missing here, or older than its manifests`;
    }
  }
  return null;
}
