// Follows dependencies through `node_modules` as Node does, which works alike for every package manager's layout.

import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { ancestorsOf, isFile } from '@/lib/system/files';
import { valueAt } from '@/lib/system/yaml-read';
import { seriesOf } from '@/packs/support/script';
import { DEPENDENCY_FIELDS, type Declared, declaredIn, emptyManifest, type Manifest, manifestIn } from './manifest';
import type { Root } from './root';
import { newestOf, parseSpecifier, type Specifier } from './specifier';

/** `linked` is the copy of an upstream, and `other` any other installed package. */
type Owner = 'own' | 'linked' | 'other';

/** One dependency of the package in the folder `from`. */
export interface Edge extends Declared {
  from: string;
  owner: Owner;
  specifier: Specifier;
  /** Only a peer, which the package's user provides. */
  isPeer: boolean;
  isOptional: boolean;
  /** The real folder that Node would load, and the version there. */
  found: { dir: string; version: string | undefined } | null;
  /** The upstream that it has to lead to. */
  link: LinkRequest | undefined;
}

const FOR_CONSUMERS = DEPENDENCY_FIELDS.filter((field) => field !== 'devDependencies');

export function resolveFrom(dir: string, key: string): string | undefined {
  const places = ancestorsOf(dir).map((each) => path.join(each, 'node_modules', key));
  const place = places.find((each) => isFile(path.join(each, 'package.json')));
  return place && realpathSync.native(place);
}

/** Reads each manifest once, unless it is told that a package was replaced. */
export class Installed {
  private readonly manifests = new Map<string, Manifest>();

  constructor(private readonly root: Root) {}

  /** Visits the root's packages and all that they load, nearest first. `visit` may mend a package's edges. */
  async walk(visit: (edges: Edge[]) => unknown = () => {}): Promise<Set<string>> {
    const owners = new Map<string, Owner>([...this.root.packages.keys()].map((dir) => [dir, 'own']));
    for (const [dir, owner] of owners) {
      const edges = this.edgesOf(dir, owner);
      await visit(edges);
      for (const { key, link, found } of edges) {
        const next = link || owner === 'linked' ? resolveFrom(dir, key) : found?.dir;
        if (next && !owners.has(next)) owners.set(next, link ? 'linked' : 'other');
      }
    }
    return new Set(owners.keys());
  }

  edgesOf(from: string, owner: Owner): Edge[] {
    const manifest = this.manifestAt(from);
    return declaredIn(manifest, owner === 'own' ? DEPENDENCY_FIELDS : FOR_CONSUMERS).map((declared) => {
      const { key, spec, fields } = declared;
      const specifier = owner === 'other' ? parseSpecifier(key, spec) : this.root.settings.resolve(declared, from);
      const dir = resolveFrom(from, key);
      const found = dir ? { dir, version: this.manifestAt(dir).version } : null;
      const isPeer = fields[0] === 'peerDependencies';
      const isOptional = isPeer
        ? valueAt(manifest.peerDependenciesMeta, [key, 'optional']) === true
        : fields[0] === 'optionalDependencies';
      const edge = { ...declared, from, owner, specifier, isPeer, isOptional, found };
      return { ...edge, link: this.root.links.find((link) => this.leadsTo(edge, link)) };
    });
  }

  manifestAt(dir: string): Manifest {
    const manifest = this.root.packages.get(dir) ?? this.manifests.get(dir) ?? readInstalled(dir);
    this.manifests.set(dir, manifest);
    return manifest;
  }

  forget(dir: string): void {
    this.manifests.delete(dir);
  }

  private leadsTo({ owner, specifier, found, isPeer, isOptional }: Omit<Edge, 'link'>, link: LinkRequest): boolean {
    if (found?.dir === link.dir || (specifier.kind === 'folder' && specifier.path === link.dir)) return true;
    const names = [specifier.name, found && this.manifestAt(found.dir).name];
    if (!names.includes(link.name) || (found && this.root.packages.has(found.dir))) return false;
    if (found && !isOlder(seriesOf(found.version), link.series)) return true;
    // Somebody else's package stays with the older copy that it has.
    if (owner === 'other' || (isPeer && (found ? owner === 'linked' : isOptional))) return false;
    return !isOlder(newestOf(specifier), link.series);
  }
}

function readInstalled(dir: string): Manifest {
  try {
    return manifestIn(dir);
  } catch {
    return emptyManifest();
  }
}

export function ownEdges(root: Root): Edge[] {
  const installed = new Installed(root);
  return [...root.packages.keys()].flatMap((dir) => installed.edgesOf(dir, 'own'));
}

/** Yarn and pnpm install `file:` as a copy of the folder, and pnpm an injected member too. Such a copy goes stale. */
export function copiesOfFolders(root: Root): { folder: string; copy: string | undefined }[] {
  const members = new Map([...root.packages].map(([dir, { name }]) => [name, dir]));
  return ownEdges(root).flatMap(({ specifier, spec, found, link }) => {
    const folder =
      specifier.kind === 'folder' ? specifier.path : specifier.kind === 'workspace' && members.get(specifier.name);
    // Plug'n'Play keeps its copy in an archive.
    const isCopy = found ? root.hasInstalled(found.dir) : spec.startsWith('file:');
    return folder && isCopy && !link ? [{ folder, copy: found?.dir }] : [];
  });
}
