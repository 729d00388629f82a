import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readEcosystems } from '@/lib/engine/packs/ecosystems';
import { covers, readGates } from '@/lib/engine/packs/gates';
import { publishedDir, readPacks } from '@/lib/engine/packs/load';
import { writtenBy } from '@/lib/engine/packs/schemas/gates';
import { createdFiles } from '@/lib/engine/workspace/created-files';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { UnitCheckout, UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { isInside, realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { groupBy } from '@/lib/system/words';
import { filtersByUnit, type InputFilter, type SeenFile } from './gate-inputs';

/** Says, for a path below one checkout's top, which units own it and whether it counts as content. */
export class Ownership {
  readonly units: UnitLocation[];
  private readonly byPrefix: Map<string, UnitLocation[]>;
  private readonly ownFiles: Set<string>;
  /** Folders that are registered units with a checkout of their own. */
  private readonly otherUnits: Set<string>;
  private readonly rootFromTop: string;

  /** Whether a gate's `inputs` may name a file that `ignore` leaves out for the others. */
  readonly hasIgnoredInputs: boolean;
  private created: ReadonlySet<string> | undefined;

  private readonly matchesIgnore: (file: string) => boolean;
  private readonly isOnceOutput: (file: string) => boolean;
  private readonly unitMatchers = new Map<string, (file: string) => boolean>();

  constructor(
    private readonly knowledge: Knowledge,
    locator: UnitLocator,
    private readonly checkout: UnitCheckout,
    units?: UnitLocation[],
  ) {
    const { workspace } = knowledge;
    const top = checkout.registeredTop;
    const below = (files: string[]): string[] =>
      files
        .filter((file) => file.startsWith(`${top}${path.sep}`) && isInside(top, file))
        .map((file) => path.relative(top, file));
    const all = locator.all();
    this.units = units ?? all.filter((location) => location.checkout?.top === checkout.top);
    this.byPrefix = groupBy(this.units, ({ prefix }) => prefix);
    this.ownFiles = new Set(below(knowledge.part(decksOwnFiles)));
    // An empty folder is what a submodule leaves until it is fetched.
    const apart = all.flatMap(({ checkout, present, dir }) => checkout?.registeredTop ?? (present ? [] : (dir ?? [])));
    this.otherUnits = new Set(below(apart));
    this.rootFromTop = path.relative(workspace.root, top);
    const onceOutputs = knowledge.part(readGates).flatMap(({ entry }) => (entry.per_repo ? [] : writtenBy(entry)));
    this.isOnceOutput = globMatcher(onceOutputs);
    this.matchesIgnore = globMatcher(workspace.declared.ignore);
    this.hasIgnoredInputs = workspace.declared.ignore.length > 0 && knowledge.part(filtersByUnit).size > 0;
  }

  /** The deepest unit that holds the path; none for a file that all units of the checkout share. */
  ownersOf(file: string): UnitLocation[] {
    for (let dir = file; ; dir = dir.slice(0, Math.max(0, dir.lastIndexOf('/')))) {
      const owners = this.byPrefix.get(dir);
      if (dir === '' && this.isSharedSetting(file)) return [];
      if (owners || dir === '') return owners ?? [];
    }
  }

  isOtherUnit(dir: string): boolean {
    return this.otherUnits.has(dir);
  }

  /** The units whose reports list a change to a path: all, for a file that no unit owns. `readers.ts` says who reads it. */
  changedBy(file: string): UnitLocation[] {
    if (this.isDecksOwn(file)) return [];
    const owners = this.ownersOf(file);
    return owners.length > 0 ? owners : this.isContent(file) && !this.isOtherUnit(file) ? this.units : [];
  }

  /** deck's state, boards, choices and the descriptor's ignored paths are neither content nor dirt. */
  isContent(file: string): boolean {
    return !this.isDecksOwn(file) && (!this.isIgnored(file) || this.isDeclaredInput(file));
  }

  isIgnored(file: string): boolean {
    if (this.matchesIgnore(this.fromRoot(file))) return true;
    return this.ownersOf(file).some((location) => this.matchesIgnore(withinUnit(location, file)));
  }

  /** Whether a gate with `inputs` reads a file, which the given unit owns or shares. */
  isReadBy(filter: InputFilter, location: UnitLocation, file: string): boolean {
    const seen = seenFrom(location, file);
    return filter.isRun(seen) || (filter.declares(seen) ?? (filter.isUsual && !this.isIgnoredInput(file)));
  }

  /** Of the content: whether only the gates that name it read it. */
  isIgnoredInput(file: string): boolean {
    return this.hasIgnoredInputs && this.isIgnored(file);
  }

  wasCreatedByGate(file: string): boolean {
    this.created ??= new Set(createdFiles(this.knowledge.workspace));
    return this.created.has(path.join(this.checkout.top, file));
  }

  /** Whether a gate may write it. That exempts a file only while git does not track it. */
  isOutput(file: string): boolean {
    if (this.isOnceOutput(this.fromRoot(file))) return true;
    return this.ownersOf(file).some((location) => this.matcherOf(location.name)(withinUnit(location, file)));
  }

  private isDeclaredInput(file: string): boolean {
    if (!this.hasIgnoredInputs) return false;
    const [owners, filters] = [this.ownersOf(file), this.knowledge.part(filtersByUnit)];
    return (owners.length > 0 ? owners : this.units).some((location) =>
      [...(filters.get(location.name)?.values() ?? [])].some(({ declares }) => declares(seenFrom(location, file))),
    );
  }

  /** A workspace's lockfile is its members' too, also where the package at the top is a unit. */
  private isSharedSetting(file: string): boolean {
    if (this.byPrefix.size < 2 || !this.byPrefix.has('') || !/^(\.[^/]+\/)?[^/]+$/.test(file)) return false;
    return this.knowledge.part(readEcosystems).some(({ isSetting }) => isSetting(file));
  }

  private fromRoot(file: string): string {
    return this.rootFromTop ? path.join(this.rootFromTop, file) : file;
  }

  private isDecksOwn(file: string): boolean {
    for (let end = file.length; end > 0; end = file.lastIndexOf('/', end - 1)) {
      if (this.ownFiles.has(file.slice(0, end))) return true;
    }
    return false;
  }

  private matcherOf(unit: string): (file: string) => boolean {
    let matcher = this.unitMatchers.get(unit);
    if (!matcher) {
      const gates = this.knowledge.part(readGates).filter((gate) => gate.entry.per_repo && covers(gate, unit));
      matcher = globMatcher(gates.flatMap(({ entry }) => writtenBy(entry)));
      this.unitMatchers.set(unit, matcher);
    }
    return matcher;
  }
}

/** A path below the top, as seen from a unit's folder. */
export function withinUnit({ prefix }: UnitLocation, file: string): string {
  if (prefix === '') return file;
  return file.startsWith(`${prefix}/`) ? file.slice(prefix.length + 1) : path.posix.relative(`/${prefix}`, `/${file}`);
}

export function seenFrom(location: UnitLocation, file: string): SeenFile {
  const within = withinUnit(location, file);
  return { unit: location.name, path: within, fromOwner: within.startsWith('../') ? file : within };
}

export function decksOwnFiles(knowledge: Knowledge): string[] {
  const { workspace } = knowledge;
  const { packs, dormant } = knowledge.part(readPacks);
  const published = [...packs, ...dormant].map(({ dir }) => publishedDir(dir));
  const { env, root, stateDir, declared } = workspace;
  const named = [...boardFiles(workspace), declared.metrics_dir ?? []].flat().map(workspace.resolve);
  return [stateDir, path.join(root, '.deck'), deckHome(env), teamChoicesFile(workspace), ...named, ...published].map(
    realPath,
  );
}

function boardFiles({ declared, scopes }: Workspace): string[] {
  const sources = [...declared.backlog, ...[...scopes.values()].flatMap(({ entry }) => entry.backlog ?? [])];
  return sources.flatMap(({ file }) => (typeof file === 'string' ? [file] : []));
}
