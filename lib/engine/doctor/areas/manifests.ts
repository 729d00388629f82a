import path from 'node:path';
import { type Area, checkParts, type Fault, reportNeedsCheckouts, workspaceOf } from '@/lib/engine/doctor/area';
import { isWithin } from '@/lib/engine/ecosystems/dependencies';
import type { Dependencies, MissingEdge } from '@/lib/engine/ecosystems/links';
import { readEcosystems } from '@/lib/engine/packs/ecosystems';
import {
  type CheckoutManifests,
  dependenciesIn,
  folderOf,
  ManifestReader,
} from '@/lib/engine/setup/discover/manifests';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { readText } from '@/lib/system/files';
import { suggestName } from '@/lib/system/nearest';
import { collectProblem } from '@/lib/system/problems';
import { groupBy, listOf, plural, unique } from '@/lib/system/words';

export const manifestsArea: Area = {
  id: 'manifests',
  title: 'Manifests',
  files: ['ecosystems.yaml'],
  checkPacks(context) {
    // It throws when the packs' ecosystems do not merge.
    if (checkParts(context, 'ecosystems').length === 0) context.knowledge.part(readEcosystems);
  },
  async check(context) {
    const { knowledge, report } = context;
    const workspace = workspaceOf(context);
    const { graph } = knowledge;
    report('problem', ...unknownExceptions(workspace));
    const reader = new ManifestReader(knowledge.part(readEcosystems));
    if (workspace.hosted) {
      reportNeedsCheckouts(context, 'the edges against the manifests');
      return 'none was read';
    }
    const checkouts = await reader.checkoutsOf(workspace);
    const { inForce, all, problems } = dependenciesIn(workspace, checkouts);
    const missing = inForce.missingEdges(graph, graph.names, () => true);
    report('problem', ...problems, ...missingEdgeFaults(missing, checkouts));
    report('warning', ...checkouts.flatMap(packagesWithoutUnit));

    const read = new Set(checkouts.flatMap(({ units }) => units.map(({ name }) => name)));
    const absent = graph.names.filter((name) => !read.has(name));
    if (absent.length > 0)
      report('not_tested', {
        message: `The manifests of ${listOf(absent)} were not read.`,
        next: 'Clear the problem under Repositories.',
      });
    else if (problems.length === 0) report('warning', ...idleExceptions(workspace, all));
    const packages = checkouts.flatMap(({ readings }) => readings.flatMap(({ packages }) => packages));
    const pairs = graph.names.flatMap((name) => unique(all.of(name).map(({ unit }) => unit)));
    return `${plural(packages.length, 'package')}, ${plural(pairs.length, 'dependency', 'dependencies')} between repositories`;
  },
};

/** One for each manifest. */
function missingEdgeFaults(missing: readonly MissingEdge[], checkouts: readonly CheckoutManifests[]): Fault[] {
  const dirs = new Map(checkouts.flatMap(({ dir, units }) => units.map(({ name }) => [name, dir])));
  return [...groupBy(missing, ({ to, dependency }) => `${to} ${dependency.manifest}`).values()].map((same) => {
    const [{ to, dependency }] = same;
    const file = path.join(dirs.get(to) ?? '', dependency.manifest);
    const lines = (collectProblem([], () => readText(file)) ?? '').split('\n');
    const line = lines.findIndex((text) => text.split(/[^\w@/.-]+/).includes(dependency.name)) + 1;
    const upstreams = same.map(({ from, dependency: { unit } }) =>
      from === unit ? from : `${from} (through ${unit})`,
    );
    return {
      message: `${to} depends on ${listOf(upstreams)}, and no edge says so.`,
      next: `Add what the manifests show, or give ${to} a reason under "not_impacted_by" in the descriptor.`,
      command: 'deck discover --write --only edges',
      source: { file, ...(line > 0 && { line }) },
    };
  });
}

/** No gate runs in a workspace's member that lies in no unit, and no edge can lead to it. */
function packagesWithoutUnit({ dir, units, readings }: CheckoutManifests): Fault[] {
  const strays = readings
    .flatMap(({ packages }) => packages)
    .filter((each) => each.dir !== each.root && !each.is_workspace)
    .filter((each) => !units.some((unit) => isWithin(folderOf(unit), each.dir) || isWithin(each.dir, folderOf(unit))));
  const [first] = strays;
  if (!first) return [];
  return [
    {
      message: `The descriptor lacks ${strays.length > 1 ? 'the packages' : 'the package'} in ${listOf(strays.map((each) => each.dir))}, so no change reaches there.`,
      next: 'Add what the manifests show.',
      command: 'deck discover --write',
      source: { file: path.join(dir, first.manifest) },
    },
  ];
}

function exceptionsIn({ declared, descriptor }: Workspace) {
  return Object.entries(declared.repos).flatMap(([consumer, { not_impacted_by }]) =>
    Object.keys(not_impacted_by).map((upstream) => {
      const source = descriptor.sourceOf(['repos', consumer, 'not_impacted_by', upstream]);
      return { consumer, upstream, source };
    }),
  );
}

function unknownExceptions(workspace: Workspace): Fault[] {
  return exceptionsIn(workspace)
    .filter(({ upstream }) => !workspace.repos.has(upstream))
    .map(({ consumer, upstream, source }) => ({
      message: `"not_impacted_by" of ${consumer} names the unknown repository "${upstream}".`,
      next: suggestName(upstream, workspace.repos.keys()),
      source,
    }));
}

/** Left standing, such a reason would hide a dependency that comes later. */
function idleExceptions(workspace: Workspace, dependencies: Dependencies): Fault[] {
  const dependsOn = (consumer: string, upstream: string): boolean => {
    const used = new Set([consumer]);
    for (const each of used) for (const { unit } of dependencies.of(each)) used.add(unit);
    return upstream !== consumer && used.has(upstream);
  };
  return exceptionsIn(workspace)
    .filter(({ consumer, upstream }) => workspace.repos.has(upstream) && !dependsOn(consumer, upstream))
    .map(({ consumer, upstream, source }) => ({
      message: `"not_impacted_by" of ${consumer} names ${upstream}, on which none of its manifests depends.`,
      next: 'Take it out.',
      source,
    }));
}
