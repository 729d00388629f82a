import * as z from 'zod';
import { groupBy, listOf, unique } from '@/lib/system/words';
import type { Need, Package, Reading } from './protocol';
import { isOlder } from './series';

/** That a package of one unit needs a package of the workspace. Its paths start at their checkout's top. */
export const dependencySchema = z.object({
  ecosystem: z.string(),
  /** The consumer's folder and manifest. */
  dir: z.string(),
  manifest: z.string(),
  /** The upstream: its unit, its folder, and the name by which it is needed. */
  unit: z.string(),
  unit_dir: z.string(),
  name: z.string(),
  range: z.string(),
  from: z.enum(['registry', 'workspace', 'folder']),
  dev: z.boolean(),
  /** No installed or built copy stands between the two, where they share a workspace. */
  from_source: z.boolean().default(false),
  /** The consumer stays on an older series than the upstream's base has. */
  older: z.boolean(),
});
export type Dependency = z.infer<typeof dependencySchema>;

export const manifestProblemSchema = z.object({ file: z.string(), line: z.number().optional(), message: z.string() });
export type ManifestProblem = z.infer<typeof manifestProblemSchema>;

/** What one ecosystem found in one checkout. */
export interface CheckoutReading extends Reading {
  ecosystem: string;
  /** `prefix` is a unit's folder in the checkout, and empty for the top. */
  units: readonly { name: string; prefix: string }[];
  fromSource?: boolean | undefined;
  /** The packages on the base, where those may differ. */
  onBase?: readonly Package[] | undefined;
}

export interface UnitManifests {
  dependencies: Dependency[];
  problems: ManifestProblem[];
  /** The task changed a manifest or a lockfile of its checkout. */
  changesInstall: boolean;
}

const folderOf = ({ prefix }: { prefix: string }): string => prefix || '.';
export const isWithin = (outer: string, dir: string): boolean => outer === '.' || `${dir}/`.startsWith(`${outer}/`);

type Units = CheckoutReading['units'];
// A monorepo asks about each of its thousands of folders several times.
const unitsByFolder = new WeakMap<Units, ReadonlyMap<string, Units>>();

/** The deepest units that hold a folder. Where none does, those that lie in it, since they share its files. */
export function unitsOfFolder(units: Units, dir: string): string[] {
  const index = unitsByFolder.get(units) ?? groupBy(units, folderOf);
  unitsByFolder.set(units, index);
  const above = [...dir.matchAll(/\//g)].map((slash) => dir.slice(0, slash.index)).reverse();
  const holder = [dir, ...above, '.'].find((folder) => index.has(folder));
  const found = (holder && index.get(holder)) || units.filter((unit) => isWithin(dir, folderOf(unit)));
  return found.map(({ name }) => name);
}

interface Provider {
  name: string;
  reading: CheckoutReading;
  pkg: Package;
  /** On the base. */
  series: Package['series'];
}

/** Matches what each package needs with the packages of the workspace. Every unit of the readings gets an entry. */
export function resolveDependencies(readings: readonly CheckoutReading[]): Map<string, UnitManifests> {
  const byUnit = new Map<string, UnitManifests>();
  for (const { name } of readings.flatMap(({ units }) => units))
    byUnit.set(name, { dependencies: [], problems: [], changesInstall: false });
  const keyOf = ({ reading, name }: Provider): string => `${reading.ecosystem} ${name}`;
  const providers = new Map([
    ...groupBy(readings.flatMap(removedIn), keyOf),
    ...groupBy(readings.flatMap(providersIn), keyOf),
  ]);

  for (const reading of readings) {
    const { ecosystem, units } = reading;
    // Deeper in a unit, a broken manifest is as likely a template or a test's sample.
    for (const problem of reading.problems) {
      const dir = problem.file.slice(0, Math.max(0, problem.file.lastIndexOf('/'))) || '.';
      if (dir !== '.' && !units.some((unit) => isWithin(dir, folderOf(unit)))) continue;
      for (const unit of unitsOfFolder(units, dir)) byUnit.get(unit)?.problems.push(problem);
    }
    for (const pkg of reading.packages) {
      const consumers = unitsOfFolder(units, pkg.dir);
      for (const unit of reading.onBase && !reading.fromSource ? consumers : []) {
        const manifests = byUnit.get(unit);
        if (manifests) manifests.changesInstall = true;
      }
      for (const need of pkg.needs) {
        // What a root takes from its own members, such as a test helper, every other member can use unasked.
        const isForAll = need.from === 'workspace' && consumers.length > 1;
        const found = providersOf(need, providers.get(`${ecosystem} ${need.name}`) ?? [], reading, pkg);
        const tools = isForAll ? unitsUsedBy(reading, pkg) : [];
        for (const consumer of consumers.filter((unit) => !tools.includes(unit))) {
          const dependencies = found.flatMap((provider) => dependenciesOn(provider, need, pkg));
          const kept = dependencies.filter(({ unit, from }) => unit !== consumer || from === 'workspace');
          byUnit.get(consumer)?.dependencies.push(...kept);
        }
      }
    }
  }
  return byUnit;
}

/** The packages of its own checkout that a package needs. */
export const workspaceNeedsOf = ({ packages }: Reading, pkg: Package): Package[] =>
  packages.filter(
    (other) => other !== pkg && pkg.needs.some(({ name, from }) => from === 'workspace' && name === other.name),
  );

/** The same through every level, as units. To have those depend on one another would only make circles. */
function unitsUsedBy(reading: CheckoutReading, root: Package): string[] {
  const used = new Set(workspaceNeedsOf(reading, root));
  for (const pkg of used) for (const other of workspaceNeedsOf(reading, pkg)) used.add(other);
  return [...used].flatMap(({ dir }) => unitsOfFolder(reading.units, dir));
}

/** A package that the task renamed is still needed by the name that it has on the base. */
function providersIn(reading: CheckoutReading): Provider[] {
  const onBase = reading.onBase ?? reading.packages;
  return reading.packages.flatMap((pkg) => {
    const before = onBase.find(({ name }) => name === pkg.name) ?? onBase.find(({ dir }) => dir === pkg.dir);
    const names = unique([pkg.name, before?.name].flatMap((name) => name ?? []));
    return names.map((name) => ({ name, reading, pkg, series: name === before?.name ? before.series : null }));
  });
}

/** So is one that the task removed. Its consumers cannot be linked, and must not pass against the published version. */
function removedIn(reading: CheckoutReading): Provider[] {
  const isKept = ({ name, dir }: Package): boolean =>
    reading.packages.some((pkg) => pkg.name === name || (pkg.dir === dir && pkg.name));
  return (reading.onBase ?? []).flatMap((pkg) =>
    pkg.name && !isKept(pkg) ? { name: pkg.name, reading, pkg, series: pkg.series } : [],
  );
}

function providersOf(need: Need, named: readonly Provider[], reading: CheckoutReading, consumer: Package): Provider[] {
  const others = named.filter(({ pkg }) => pkg !== consumer);
  if (need.from !== 'workspace') return others;
  const beside = others.filter((provider) => provider.reading === reading);
  const members = beside.filter(({ pkg }) => pkg.root === consumer.root);
  return members.length > 0 ? members : beside;
}

function dependenciesOn({ reading, pkg, series }: Provider, need: Need, consumer: Package): Dependency[] {
  const { name, range, from, dev, newest } = need;
  const units = unitsOfFolder(reading.units, pkg.dir);
  return (pkg.is_workspace && units.length > 1 ? [] : units).map((unit) => ({
    ...{ ecosystem: reading.ecosystem, dir: consumer.dir, manifest: consumer.manifest, unit, unit_dir: pkg.dir },
    ...{
      name,
      range,
      from,
      dev,
      from_source: reading.fromSource ?? false,
      older: from === 'registry' && isOlder(newest, series),
    },
  }));
}

/** "package.json needs @shop/schema ^1.0.0" */
export const describeDependency = ({ manifest, name, range }: Dependency): string =>
  `${manifest} needs ${name}${range && ` ${range}`}`;

/** Why one package cannot be linked: several units provide its name. Null where all is clear. */
export function ambiguityIn(
  links: readonly Pick<Dependency, 'ecosystem' | 'name' | 'unit' | 'unit_dir'>[],
): string | null {
  const claims = [...groupBy(links, ({ ecosystem, name }) => `${ecosystem} ${name}`).values()].find(
    (same) => unique(same.map(({ unit, unit_dir }) => `${unit} ${unit_dir}`)).length > 1,
  );
  return claims ? `${listOf(unique(claims.map(({ unit }) => unit)))} each have a package ${claims[0].name}` : null;
}
