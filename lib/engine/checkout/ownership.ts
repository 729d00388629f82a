import path from 'node:path';
import { publishedDir } from '@/lib/engine/consultations/published';
import { covers, readGates } from '@/lib/engine/gates/load';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { teamChoicesFile } from '@/lib/engine/toggles/choices';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { resolvePath } from '@/lib/system/environment';
import { isInside, realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import type { Site, SiteCheckout, Sites } from './sites';

/** Says, for a path below one checkout's top, which units own it and whether it counts as content. */
export class Ownership {
  readonly units: Site[];
  private readonly byPrefix = new Map<string, Site[]>();
  private readonly ownFiles: string[];
  /** Folders that are registered units with a checkout of their own. */
  private readonly otherUnits: Set<string>;
  private readonly rootFromTop: string;
  private readonly isIgnoredFromRoot: (file: string) => boolean;
  private readonly unitMatchers = new Map<string, (file: string) => boolean>();

  constructor(
    private readonly knowledge: Knowledge,
    sites: Sites,
    checkout: SiteCheckout,
  ) {
    const { workspace } = knowledge;
    const top = checkout.registeredTop;
    const below = (files: string[]): string[] =>
      files
        .filter((file) => file.startsWith(`${top}${path.sep}`) && isInside(top, file))
        .map((file) => path.relative(top, file));
    const all = sites.all();
    this.units = all.filter((site) => site.checkout?.top === checkout.top);
    for (const site of this.units) this.byPrefix.set(site.prefix, [...(this.byPrefix.get(site.prefix) ?? []), site]);
    this.ownFiles = below(knowledge.part(decksOwnFiles));
    this.otherUnits = new Set(below(all.flatMap((site) => site.checkout?.registeredTop ?? [])));
    this.rootFromTop = path.relative(workspace.root, top);
    const onceOutputs = knowledge.part(readGates).flatMap(({ entry }) => (entry.per_repo ? [] : (entry.outputs ?? [])));
    this.isIgnoredFromRoot = globMatcher([...workspace.declared.ignore, ...onceOutputs]);
  }

  /** The deepest unit that holds the path; none for a file that all units of the checkout share. */
  ownersOf(file: string): Site[] {
    for (let dir = file; ; dir = dir.slice(0, Math.max(0, dir.lastIndexOf('/')))) {
      const owners = this.byPrefix.get(dir);
      if (owners || dir === '') return owners ?? [];
    }
  }

  isOtherUnit(dir: string): boolean {
    return this.otherUnits.has(dir);
  }

  /** deck's state, boards, choices, gates' outputs and ignored paths are neither content nor dirt. */
  isContent(file: string): boolean {
    if (this.ownFiles.some((own) => file === own || file.startsWith(`${own}/`))) return false;
    if (this.isIgnoredFromRoot(this.rootFromTop ? path.join(this.rootFromTop, file) : file)) return false;
    return !this.ownersOf(file).some((site) => this.matcherOf(site.name)(withinUnit(site, file)));
  }

  private matcherOf(unit: string): (file: string) => boolean {
    let matcher = this.unitMatchers.get(unit);
    if (!matcher) {
      const gates = this.knowledge.part(readGates).filter((gate) => gate.entry.per_repo && covers(gate, unit));
      matcher = globMatcher([
        ...this.knowledge.workspace.declared.ignore,
        ...gates.flatMap(({ entry }) => entry.outputs ?? []),
      ]);
      this.unitMatchers.set(unit, matcher);
    }
    return matcher;
  }
}

/** A path below the top, as seen from a unit's folder. */
export function withinUnit({ prefix }: Site, file: string): string {
  if (prefix === '') return file;
  return file.startsWith(`${prefix}/`) ? file.slice(prefix.length + 1) : path.posix.relative(`/${prefix}`, `/${file}`);
}

function decksOwnFiles(knowledge: Knowledge): string[] {
  const { workspace } = knowledge;
  const { packs, dormant } = knowledge.part(readPacks);
  const published = [...packs, ...dormant].map(({ dir }) => publishedDir(dir));
  const { env, root, stateDir, declared } = workspace;
  const named = [...boardFiles(workspace), declared.metrics_dir ?? []]
    .flat()
    .map((file) => resolvePath(env, root, file));
  return [stateDir, path.join(root, '.deck'), deckHome(env), teamChoicesFile(workspace), ...named, ...published].map(
    realPath,
  );
}

function boardFiles({ declared, scopes }: Workspace): string[] {
  const sources = [...declared.backlog, ...[...scopes.values()].flatMap(({ entry }) => entry.backlog ?? [])];
  return sources.flatMap(({ file }) => (typeof file === 'string' ? [file] : []));
}
