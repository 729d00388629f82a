import path from 'node:path';
import pMap from 'p-map';
import { type CheckoutReading, resolveDependencies } from '@/lib/engine/ecosystems/dependencies';
import { Dependencies } from '@/lib/engine/ecosystems/links';
import type { Reading } from '@/lib/engine/ecosystems/protocol';
import { readPackages, treeOnDisk } from '@/lib/engine/ecosystems/read';
import type { Ecosystem } from '@/lib/engine/packs/ecosystems';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isInside, realPath } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { groupBy, listOf, unique } from '@/lib/system/words';

const CHECKOUTS_AT_ONCE = 4;

/** The manifests of one checkout, as they are on disk. */
export interface CheckoutManifests {
  /** Where the descriptor has it. */
  top: string;
  /** Where it was read, which may be a worktree. */
  dir: string;
  units: CheckoutReading['units'];
  readings: (Reading & { ecosystem: string })[];
}

/** A unit's folder, as a package's is written. */
export const folderOf = ({ prefix }: { prefix: string }): string => prefix || '.';

/** Reads each folder once, however often the registry changes while a plan is made. */
export class ManifestReader {
  private readonly known = new Map<string, Promise<CheckoutManifests['readings']>>();

  constructor(readonly ecosystems: readonly Ecosystem[]) {}

  /** The checkouts of the units that are on this machine. */
  checkoutsOf(workspace: Workspace): Promise<CheckoutManifests[]> {
    const present = new UnitLocator(workspace).all().filter(({ present }) => present);
    const root = realPath(workspace.root);
    const isPlainFolder = present.every(({ checkout }) => !checkout);
    const placed = present.map(({ name, dir, checkout, prefix }) => {
      if (checkout) return { name, prefix, top: checkout.registeredTop, dir: checkout.top };
      const top = dir === null || (isPlainFolder && isInside(root, dir)) ? root : dir;
      return { name, prefix: path.relative(top, dir ?? top), top, dir: top };
    });
    const read = async (units: typeof placed): Promise<CheckoutManifests> => {
      const { top = root, dir = root } = units[0] ?? {};
      return { top, dir, units, readings: await this.read(workspace, dir) };
    };
    return pMap(groupBy(placed, ({ top }) => top).values(), read, { concurrency: CHECKOUTS_AT_ONCE });
  }

  private read({ env }: Workspace, dir: string): Promise<CheckoutManifests['readings']> {
    const ask = async (): Promise<CheckoutManifests['readings']> => {
      const tree = await treeOnDisk(env, dir);
      const readings = this.ecosystems.map(async (each) => ({
        ecosystem: each.id,
        ...(await readPackages(env, each, tree)),
      }));
      return (await Promise.all(readings)).filter(({ packages, problems }) => packages.length + problems.length > 0);
    };
    const reading = this.known.get(dir) ?? ask();
    this.known.set(dir, reading);
    return reading;
  }
}

interface WorkspaceDependencies {
  /** Without those that the descriptor sets aside. */
  inForce: Dependencies;
  all: Dependencies;
  /** The manifests of units that cannot be read. */
  problems: Problem[];
}

export function dependenciesIn(
  { declared }: Workspace,
  checkouts: readonly CheckoutManifests[],
): WorkspaceDependencies {
  const byUnit = resolveDependencies(
    checkouts.flatMap(({ units, readings }) => readings.map((reading) => ({ ...reading, units }))),
  );
  const of = (unit: string) => byUnit.get(unit)?.dependencies ?? [];
  const isSetAside = (consumer: string, upstream: string): boolean =>
    Object.hasOwn(declared.repos[consumer]?.not_impacted_by ?? {}, upstream);
  const problems = checkouts.flatMap(({ dir, units }) => {
    const found = units.flatMap(({ name }) => byUnit.get(name)?.problems.map((each) => ({ ...each, name })) ?? []);
    // A missing tool is one problem, however many manifests it leaves unread.
    return [...groupBy(found, ({ message }) => message).values()].map((same): Problem => {
      const [{ file, line, message }] = same;
      const names = listOf(unique(same.map(({ name }) => name)));
      const count = unique(same.map((each) => each.file)).length;
      return {
        message: `${count > 1 ? `${count} manifests` : 'A manifest'} of ${names} cannot be read: ${message.replace(/\.$/, '')}.`,
        next: 'Mend the cause, and run "deck discover". Until then the dependencies there are unknown.',
        source: { file: path.join(dir, file), ...(line && { line }) },
      };
    });
  });
  return { inForce: new Dependencies(of, isSetAside), all: new Dependencies(of, () => false), problems };
}
