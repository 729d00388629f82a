import path from 'node:path';
import type { Need } from '@/lib/engine/ecosystems/protocol';
import { isDeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { groupBy } from '@/lib/system/words';
import { type FoundPackage, isSample, type ReadAnswer, seriesOf } from '@/packs/support/script';
import { suggestGates } from './gates';
import { managerOf } from './manager';
import {
  type Declared,
  declaredIn,
  emptyManifest,
  MANIFEST_NAMES,
  type Manifest,
  readManifest,
  withoutScope,
} from './manifest';
import { membersOf } from './members';
import { Settings } from './settings';
import { newestOf, satisfies } from './specifier';

type Problem = NonNullable<ReadAnswer['problems']>[number];

/** A root with the packages that are installed in it. */
interface Project {
  settings: Settings;
  members: string[];
  byName: Map<string, Manifest>;
}

export const read = ({ files }: { files: string[] }, top = process.cwd()): Promise<ReadAnswer> =>
  new Checkout(top, files).read();

/** Folders are absolute in here, and relative in the answer. */
class Checkout {
  private readonly manifestFiles = new Map<string, string>();
  private readonly manifests = new Map<string, Manifest>();
  private readonly unreadable = new Map<string, Problem>();
  private readonly problems: Problem[] = [];

  constructor(
    private readonly top: string,
    private readonly files: readonly string[],
  ) {
    // pnpm needs no package.json at the root of a workspace.
    for (const name of [...MANIFEST_NAMES, 'pnpm-workspace.yaml'])
      for (const file of files.filter((each) => path.basename(each) === name)) this.load(file);
  }

  async read(): Promise<ReadAnswer> {
    const packages: FoundPackage[] = [];
    const taken = new Set<string>();
    // From the top down, so that a workspace takes its members before one of them counts as a root.
    for (const root of [...this.manifests.keys()].sort((a, b) => a.length - b.length)) {
      if (taken.has(root) || !this.standsAlone(root)) continue;
      const project = await this.projectAt(root, taken);
      const dirs = [root, ...(project?.members ?? [])];
      for (const dir of dirs) taken.add(dir);
      this.problems.push(...dirs.flatMap((dir) => this.unreadable.get(dir) ?? []), ...this.namesTwice(dirs.slice(1)));
      if (project) packages.push(...dirs.map((dir) => this.packageAt(dir, project)));
    }
    return { packages: packages.sort((a, b) => (a.dir < b.dir ? -1 : 1)), problems: this.problems };
  }

  private load(file: string): void {
    const dir = path.dirname(path.join(this.top, file));
    if (this.manifests.has(dir)) return;
    this.manifestFiles.set(dir, file);
    this.manifests.set(dir, emptyManifest());
    try {
      if (MANIFEST_NAMES.includes(path.basename(file)))
        this.manifests.set(dir, readManifest(path.join(this.top, file)));
    } catch (error) {
      this.unreadable.set(dir, this.problemOf(error));
    }
  }

  /** Many a package.json below the top only says `"type": "module"`, or points at a subpath's files. */
  private standsAlone(dir: string): boolean {
    const file = this.fileAt(dir);
    // Haskell has a package.yaml too.
    const isPnpm = this.has(dir, 'pnpm-lock.yaml') || this.has(dir, 'pnpm-workspace.yaml');
    if (!(isPnpm || file.endsWith('.json'))) return false;
    const manifest = this.manifestAt(dir);
    if (isSample(file)) return this.isTestFolder(dir) && declaredIn(manifest).length > 0;
    if (dir === this.top || this.unreadable.has(dir) || manifest.workspaces || isPnpm) return true;
    const isUsed =
      Object.keys({ ...manifest.scripts, ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
    return isUsed || Boolean(manifest.name && !manifest.private);
  }

  /** The manifest directly in it lists what the tests need. Those further down are samples. */
  private isTestFolder(dir: string): boolean {
    const isNamedSo = dir !== this.top && /^(?:__)?tests?(?:__)?$/.test(path.basename(dir));
    return isNamedSo && !isSample(this.relative(path.join(dir, '..', 'package.json')));
  }

  private async projectAt(root: string, taken: ReadonlySet<string>): Promise<Project | null> {
    try {
      const manager = await managerOf(root);
      const settings = new Settings(root, manager, this.manifestAt(root));
      const members = (await membersOf(root, manager, this.manifests)).filter((dir) => !taken.has(dir));
      // The root is a member like any other, except for npm and Yarn 1.
      const named = [...(manager === 'npm' || manager === 'yarn' ? [] : [root]), ...members].map((dir) =>
        this.manifestAt(dir),
      );
      return { settings, members, byName: new Map(named.flatMap((each) => (each.name ? [[each.name, each]] : []))) };
    } catch (error) {
      this.problems.push(this.problemOf(error));
      return null;
    }
  }

  private namesTwice(members: readonly string[]): Problem[] {
    return [...groupBy(members, (dir) => this.manifestAt(dir).name)].flatMap(([name, [first, ...others]]) =>
      (name ? others : []).map((dir) => ({
        file: this.fileAt(dir),
        message: `Two packages have the same name, "${name}": ${this.relative(first)} and ${this.relative(dir)}. Rename one.`,
      })),
    );
  }

  private packageAt(dir: string, project: Project): FoundPackage {
    const { root, manager } = project.settings;
    const manifest = this.manifestAt(dir);
    const { name = null, version = null } = manifest;
    const members = dir === root ? project.members : [];
    const isPublished = !manifest.private && (manifest.main || manifest.exports);
    const prefix = dir === this.top ? '' : `${this.relative(dir)}/`;
    const files = this.files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
    const manifests = [dir, ...members].map((each) => this.manifestAt(each));
    const found = {
      ...{ name: name || null, unit: name ? withoutScope(name) : undefined, version, series: seriesOf(version) },
      ...{ dir: this.relative(dir), manifest: this.fileAt(dir), root: this.relative(root) },
      is_workspace: members.length > 0 && !isPublished,
      needs: declaredIn(manifest).map((declared) => this.needOf(declared, dir, project)),
      gates: suggestGates({ manager, manifest, manifests, files }),
    };
    // It is installed and linked for the gates of the package above, and is no unit or upstream of its own.
    return this.isTestFolder(root) ? { ...found, name: null, unit: undefined, is_workspace: true, gates: [] } : found;
  }

  private needOf(declared: Declared, dir: string, { settings, byName }: Project): Need {
    const specifier = settings.resolve(declared, dir);
    const { name } = specifier;
    const dev = declared.fields.every((field) => field === 'devDependencies');
    const need: Need = { name, range: declared.spec, newest: newestOf(specifier), from: 'registry', dev };
    if (specifier.kind === 'folder') {
      if (!isInside(this.top, specifier.path)) return { ...need, from: 'folder' };
      return { ...need, name: this.manifests.get(specifier.path)?.name ?? name, from: 'workspace' };
    }
    const member = byName.get(name);
    const fits = specifier.kind === 'range' && member && satisfies(member.version, specifier.range);
    return specifier.kind === 'workspace' || (fits && settings.linksByRange()) ? { ...need, from: 'workspace' } : need;
  }

  private problemOf(error: unknown): Problem {
    if (!isDeckError(error) || !error.source) throw error;
    const { file, line } = error.source;
    return { file: this.relative(file), line, message: `${error.message} ${error.next}`.trim() };
  }

  private readonly has = (dir: string, name: string): boolean =>
    this.files.includes(this.relative(path.join(dir, name)));
  private readonly relative = (file: string): string => path.relative(this.top, file) || '.';
  private readonly fileAt = (dir: string): string => this.manifestFiles.get(dir) ?? '';
  private readonly manifestAt = (dir: string): Manifest => this.manifests.get(dir) ?? emptyManifest();
}
