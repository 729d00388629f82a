import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { TomlError } from 'smol-toml';
import type { Need } from '@/lib/engine/ecosystems/protocol';
import { type FoundPackage, isSample, type ReadAnswer, seriesOf } from '@/packs/support/script';
import {
  type Crate,
  type Dependency,
  type Metadata,
  parseMetadata,
  readLock,
  readToml,
  reasonIn,
  type Table,
  tableAt,
} from './cargo';
import { gatesOf } from './gates';
import { newestAllowed, rangeOf } from './requirements';
import { addTargets, askAbout, crateAt, detach, writePlaceholder } from './scratch';

type Problem = NonNullable<ReadAnswer['problems']>[number];

const inCheckout = (file: string): string => path.relative('.', file) || '.';

export function read({ files }: { files: string[] }): ReadAnswer {
  const outside = mkdtempSync(path.join(tmpdir(), 'deck-cargo-'));
  try {
    writePlaceholder(path.join(outside, 'Cargo.toml'), 'outside', { workspace: {} });
    addTargets(files);
    return new Checkout(new Set(files), outside).read();
  } finally {
    rmSync(outside, { recursive: true, force: true });
  }
}

class Checkout {
  private readonly manifests = new Map<string, Table>();
  private readonly problems = new Map<string, Problem>();
  /** The manifests that Cargo has been asked about, by themselves or as members. */
  private readonly seen = new Set<string>();

  constructor(
    private readonly files: ReadonlySet<string>,
    private readonly outside: string,
  ) {}

  read(): ReadAnswer {
    const all = [...this.files].filter((file) => path.basename(file) === 'Cargo.toml');
    for (const manifest of all) this.load(manifest);
    const packages: FoundPackage[] = [];
    // A workspace comes before its members.
    for (const manifest of all.sort((a, b) => a.length - b.length)) {
      if (this.seen.has(manifest) || isSample(manifest)) continue;
      const metadata = this.ask(manifest);
      this.seen.add(manifest);
      if (metadata) packages.push(...this.packagesIn(metadata));
    }
    return { packages, problems: [...this.problems.values()].filter(({ file }) => this.seen.has(file)) };
  }

  private load(file: string): void {
    try {
      const toml = readToml(file);
      this.manifests.set(file, toml);
      detach(file, toml, this.outside);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      this.setAside({ file, line: error.line, message: error.message.split('\n')[0] ?? '' });
    }
  }

  /** Cargo refuses a whole workspace for one broken member. */
  private setAside(problem: Problem): void {
    this.problems.set(problem.file, problem);
    writePlaceholder(problem.file, `unreadable-${this.problems.size}`);
  }

  private ask(manifest: string): Metadata | undefined {
    while (!this.problems.has(manifest)) {
      const { ok, stdout, stderr } = askAbout(manifest, this.outside);
      if (ok) return parseMetadata(stdout);
      const named = [...stderr.matchAll(/(?:manifest at `|--> )(.*Cargo\.toml)/g)].at(-1)?.[1];
      const blamed = named && inCheckout(path.resolve(this.outside, named));
      const file = blamed && this.manifests.has(blamed) && !this.problems.has(blamed) ? blamed : manifest;
      if (stderr.includes("believes it's in a workspace when it's not") && file === manifest) return this.alone(file);
      this.setAside({ file, message: reasonIn(stderr).replaceAll(`${process.cwd()}/`, '') });
    }
    return undefined;
  }

  /** A crate that lies in a workspace's folder without being its member still shows what it needs. */
  private alone(manifest: string): Metadata | undefined {
    appendFileSync(manifest, '\n[workspace]\n');
    return this.ask(manifest);
  }

  private packagesIn({ packages, workspace_root }: Metadata): FoundPackage[] {
    const root = inCheckout(workspace_root);
    const rootManifest = path.join(root, 'Cargo.toml');
    const rootToml = this.manifests.get(rootManifest);
    const place = (manifest: string, selection: string) => {
      const dir = path.dirname(manifest);
      const manifests = [this.manifests.get(manifest), rootToml];
      return { dir, manifest, root, gates: gatesOf({ dir, root, manifests, selection }, this.files) };
    };
    const found = packages.flatMap((crate): FoundPackage[] => {
      const { name, version } = crate;
      const manifest = inCheckout(crate.manifest_path);
      this.seen.add(manifest);
      if (this.problems.has(manifest)) return [];
      const isDiverted = manifest === rootManifest && 'default-members' in tableAt(rootToml, 'workspace');
      const needs = crate.dependencies.map((dependency) => this.needOf(dependency, root, packages));
      const where = place(manifest, isDiverted ? ` --package ${name}` : '');
      return [{ name, unit: name, version, series: seriesOf(version), needs: merged(needs), ...where }];
    });
    this.seen.add(rootManifest);
    if (!rootToml?.package) found.unshift({ name: null, is_workspace: true, ...place(rootManifest, ' --workspace') });
    return found;
  }

  private needOf(dependency: Dependency, root: string, members: readonly Crate[]): Need {
    const { name, req, source, kind } = dependency;
    const need = { name, range: req === '*' ? '' : req, dev: kind === 'dev' };
    if (!source) return { ...need, newest: null, from: dependency.path === this.outside ? 'folder' : 'workspace' };
    const newest = newestAllowed(req) ?? pinnedSeries(dependency, root);
    return { ...need, newest, from: this.isPatchedHere(dependency, root, members) ? 'workspace' : 'registry' };
  }

  /** Cargo passes over a patch whose version does not fit, and takes the published crate. */
  private isPatchedHere({ name, req }: Dependency, root: string, members: readonly Crate[]): boolean {
    const patches = Object.values(tableAt(this.manifests.get(path.join(root, 'Cargo.toml')), 'patch'));
    return patches
      .flatMap((patch) => Object.values(tableAt(patch)).map((entry) => tableAt(entry).path))
      .some((dir) => {
        const manifest = typeof dir === 'string' && crateAt(root, dir);
        if (!manifest) return false;
        const member = members.find(({ manifest_path }) => inCheckout(manifest_path) === manifest);
        const crate = member ?? tableAt(this.manifests.get(manifest), 'package');
        return crate.name === name && rangeOf(req).test(String(crate.version));
      });
  }
}

/** A tag or a commit stays on the version that the lockfile gives for it. A branch moves on. */
function pinnedSeries({ name, source }: Dependency, root: string): number[] | null {
  if (!/^git\+.*\?(?:tag|rev)=/.test(source ?? '')) return null;
  try {
    const locked = readLock(path.join(root, 'Cargo.lock')).package;
    return seriesOf(locked.find((each) => each.name === name && each.source?.startsWith(`${source}#`))?.version);
  } catch {
    // A broken lockfile is for `prepare` to report.
    return null;
  }
}

/** One crate may be listed for several targets and kinds. */
function merged(needs: readonly Need[]): Need[] {
  const devFirst = needs.toSorted((a, b) => Number(b.dev) - Number(a.dev));
  return [...new Map(devFirst.map((need) => [`${need.name} ${need.from} ${need.newest}`, need])).values()];
}
