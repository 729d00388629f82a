import path from 'node:path';
import { quote } from 'shlex';
import { isWithin } from '@/lib/engine/ecosystems/dependencies';
import type { Package, SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import { Graph } from '@/lib/engine/graph/graph';
import { orderUnits } from '@/lib/engine/graph/order';
import { variablesIn } from '@/lib/engine/packs/gates';
import type { Variables } from '@/lib/system/environment';
import { ancestorsOf } from '@/lib/system/files';
import { gitSync, splitRecords } from '@/lib/system/git';
import { groupBy, unique } from '@/lib/system/words';
import { type CheckoutManifests, folderOf } from './manifests';

/** A command that the manifests show for one unit, or for all the units of a monorepo. Its `id` is its kind. */
export interface Suggestion extends SuggestedGate {
  units: string[];
  /** For a root's command: that root's folder, from the workspace root, and the command as it runs there. */
  root: { dir: string; command: string; isNeeded: boolean } | null;
}

export const isExclusion = (glob: string): boolean => glob.startsWith('!');

/** `root` is the workspace's. */
export function suggestionsIn(checkout: CheckoutManifests, root: string, vars: Variables): Suggestion[] {
  const deepestFirst = checkout.units.toSorted((a, b) => b.prefix.length - a.prefix.length);
  return checkout.readings.flatMap((reading) => {
    const packages = withGatesThatCanPass(reading.packages, checkout.dir, vars);
    const byUnit = groupBy(packages, ({ dir }) => deepestFirst.find((unit) => isWithin(folderOf(unit), dir)));
    return [...byUnit].flatMap(([unit, own]) => {
      const isRoot = ({ is_workspace, dir }: Package): boolean =>
        !unit || (is_workspace && checkout.units.filter((each) => isWithin(dir, folderOf(each))).length > 1);
      return [
        ...(unit
          ? forUnit(
              unit,
              own.filter((each) => !isRoot(each)),
            )
          : []),
        ...own.filter(isRoot).flatMap((each) => forRoot(checkout, root, each, packages)),
      ];
    });
  });
}

/** A pack reads manifests alone, so it cannot see whether the sources hold a test. */
function withGatesThatCanPass(packages: readonly Package[], cwd: string, vars: Variables): Package[] {
  const found = new Map<string, Set<string>>();
  const foldersWith = ({ files, pattern }: NonNullable<SuggestedGate['only_if']>): Set<string> => {
    const key = `${files}\0${pattern}`;
    const search = ['grep', '--no-index', '--exclude-standard', '-lzIE', '-e', pattern, '--', files];
    const matches = found.has(key) ? [] : splitRecords(gitSync(search, { cwd, vars }) ?? '');
    const folders = found.get(key) ?? new Set(matches.flatMap(ancestorsOf));
    found.set(key, folders);
    return folders;
  };
  return packages.map((pkg) => ({
    ...pkg,
    gates: pkg.gates.filter(({ only_if }) => !only_if || foldersWith(only_if).has(pkg.dir)),
  }));
}

/** One command of each kind. Where a unit holds a whole workspace, the root's command stands for those of its members. */
function forUnit(unit: CheckoutManifests['units'][number], packages: readonly Package[]): Suggestion[] {
  const all = upstreamFirst(packages).flatMap((pkg) => pkg.gates.map((gate) => ({ pkg, gate })));
  return [...groupBy(all, ({ gate }) => gate.id).values()].map((same) => {
    const roots = same.filter(({ pkg }) => pkg.is_workspace).map(({ pkg }) => pkg.dir);
    const parts = same
      .filter(({ pkg }) => pkg.is_workspace || !roots.includes(pkg.root))
      .map(({ pkg, gate }) => ({ gate, dir: path.relative(folderOf(unit), pkg.dir) }));
    const [{ gate, dir } = { ...same[0], dir: '' }] = parts;
    if (parts.length === 1 && dir === '') return { ...gate, units: [unit.name], root: null };
    const commands = parts.map(({ gate, dir }) => (dir ? `(cd ${quote(dir)} && ${gate.command})` : gate.command));
    // Each package's `inputs` start at its own folder, so the usual ones have to do.
    return {
      ...gate,
      command: commands.join(' && '),
      inputs: undefined,
      outputs: outputsFrom(parts),
      units: [unit.name],
      root: null,
    };
  });
}

function outputsFrom(parts: readonly { gate: SuggestedGate; dir: string }[]): string[] | undefined {
  if (parts.some(({ gate }) => !gate.outputs)) return undefined;
  return parts.flatMap(({ gate, dir }) => (gate.outputs ?? []).map((glob) => path.join(dir, glob)));
}

function forRoot(checkout: CheckoutManifests, root: string, pkg: Package, packages: readonly Package[]): Suggestion[] {
  const units = checkout.units.filter((unit) => isWithin(pkg.dir, folderOf(unit)));
  if (units.length === 0) return [];
  const members = packages.filter((each) => each !== pkg && !each.is_workspace && isWithin(pkg.dir, each.dir));
  const dir = path.relative(root, path.join(checkout.top, pkg.dir));
  // Only a variable follows a task's worktree.
  const anchor = units.find(({ name }) => variablesIn(`\${repos.${name}.path}`).length > 0);
  const way = anchor ? `"\${repos.${anchor.name}.path}/${path.relative(folderOf(anchor), pkg.dir)}"` : quote(dir);
  return pkg.gates.map((gate) => {
    const having = members.filter(({ gates }) => gates.some(({ id }) => id === gate.id));
    // A root with code of its own is checked by nothing else.
    const isNeeded = !pkg.is_workspace || having.length * 2 < members.length || having.length === 0;
    return {
      ...gate,
      command: dir ? `cd ${way} && ${gate.command}` : gate.command,
      inputs: gate.inputs?.every(isExclusion) ? gate.inputs : undefined,
      outputs: outputsFrom([{ gate, dir }]),
      units: units.map(({ name }) => name),
      root: { dir, command: gate.command, isNeeded },
    };
  });
}

/** A graph of anything that has an order. */
export function graphOf(names: readonly string[], after: (name: string) => string[]): Graph {
  return new Graph(names.map((name) => ({ name, impacts: after(name), couples: [], downstream: false })));
}

function upstreamFirst(packages: readonly Package[]): Package[] {
  if (packages.length < 2) return [...packages];
  const byDir = groupBy(packages, ({ dir }) => dir);
  const users = groupBy(
    packages.flatMap(({ dir, needs }) => needs.map(({ name }) => ({ name, dir }))),
    ({ name }) => name,
  );
  const dirs = [...byDir.keys()];
  const graph = graphOf(dirs, (dir) => users.get(byDir.get(dir)?.[0].name ?? '')?.map((user) => user.dir) ?? []);
  return orderUnits(graph, dirs).order.flatMap((dir) => byDir.get(dir) ?? []);
}

/** The kinds in an order that keeps each package's own, such as build before test. */
export function orderOfKinds(checkouts: readonly CheckoutManifests[]): string[] {
  const lists = checkouts.flatMap(({ readings }) =>
    readings.flatMap(({ packages }) => packages.map(({ gates }) => gates)),
  );
  const pairs = lists.flatMap((gates) =>
    gates.flatMap(({ id, from_level }, index) =>
      gates.slice(index + 1).flatMap((later) => (later.from_level === from_level ? [{ id, later: later.id }] : [])),
    ),
  );
  const later = groupBy(pairs, ({ id }) => id);
  const kinds = unique(lists.flat().map(({ id }) => id));
  return orderUnits(
    graphOf(kinds, (id) => later.get(id)?.map((pair) => pair.later) ?? []),
    kinds,
  ).order;
}
