import { chmodSync, cpSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LinkRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { everyNameIn, exists, isFile, isInside, readText } from '@/lib/system/files';
import { Failure, runTool, seriesOf } from '@/packs/support/script';
import { build } from './build';
import { MARK, packedIn, remove, replaceFiles, symlink } from './copies';
import { entriesOf, hasEntry } from './entry';
import { prepare } from './install';
import { type Edge, Installed, resolveFrom } from './installed';
import { ignoresScripts, laterScripts, runLifecycle, scriptsToRun } from './lifecycle';
import { declaredIn, type Manifest, manifestIn, withoutScope } from './manifest';
import { installNewDependencies } from './new-dependencies';
import { packFromGit } from './pack';
import { checkPeers } from './peers';
import type { Root } from './root';
import { writeWrapper } from './wrapper';

/** Puts what each upstream would publish in place of its installed copies. No manifest or lockfile changes. */
export async function link(root: Root): Promise<Partial<StepAnswer>> {
  for (const each of root.links.filter((upstream) => !exists(packedIn(upstream)))) {
    if (each.root !== root.dir)
      throw new Failure(`${each.name} needs this package in turn, so neither can be built first`);
    // One member takes another from the registry, and that one's build is waiting for this link.
    await build({ ...each, store: root.request.store });
  }
  // An earlier link has added and removed what its upstreams needed then.
  const needs = JSON.stringify(root.links.map((each) => declaredIn(manifestIn(packedIn(each)))));
  const needsFile = root.inStore('install', 'needs.json');
  const answer = (readText(needsFile) ?? needs) === needs ? {} : prepare(root);
  writeFileSync(needsFile, needs);

  await new Linker(root).run();
  checkPeers(root);
  runLifecycle(root, laterScripts(root.manager));
  return { ...answer, path: [writeWrapper(root)] };
}

class Linker {
  private readonly installed: Installed;
  /** The copies that have the upstream's files now, each with the folder of those. */
  private readonly copies = new Map<string, string>();

  constructor(private readonly root: Root) {
    this.installed = new Installed(root);
  }

  async run(): Promise<void> {
    const { root, installed } = this;
    const before = await installed.walk();
    const after = await installed.walk(async (edges) => {
      // A folder that the root only points at has an install and links of its own.
      const mine = edges.filter(({ from, owner }) => owner === 'own' || root.hasInstalled(from));
      for (const edge of mine) if (edge.link && edge.found?.dir !== edge.link.dir) await this.mend(edge, edge.link);
      installNewDependencies(root, mine);
    });
    // What only the published version needed would hide a dependency that the upstream has dropped too early.
    for (const dir of before) if (!after.has(dir) && root.hasInstalled(dir)) remove(dir);
    const scripts = [...this.copies.keys()]
      .reverse()
      .flatMap((cwd) =>
        scriptsToRun(manifestIn(cwd), ['preinstall', 'install', 'postinstall'], 'npm').map((name) => ({ cwd, name })),
      );
    if (scripts.length > 0 && !ignoresScripts(root))
      for (const { cwd, name } of scripts) runTool('npm', ['run', name], { cwd });
  }

  private async mend(edge: Edge, link: LinkRequest): Promise<void> {
    const { from, key, found, owner } = edge;
    const packed = await this.filesFor(edge, link);
    const place = path.join(from, 'node_modules', key);
    const published = found ? this.installed.manifestAt(found.dir) : null;
    // An older copy may be another package's too, and stays.
    if (found && this.root.hasInstalled(found.dir) && !isOlder(seriesOf(found.version), link.series)) {
      this.fill(found.dir, packed);
    } else {
      const [copy] = [...this.copies].find(([, each]) => each === packed) ?? [];
      remove(place);
      if (copy) symlink(copy, place);
      else this.fill(place, packed);
    }
    if (owner === 'own') this.linkPrograms(from, resolveFrom(from, key) ?? place, published);
  }

  private async filesFor({ specifier, found }: Edge, link: LinkRequest): Promise<string> {
    const known = found && this.copies.get(found.dir);
    if (known) return known;
    const isGit = specifier.kind === 'git';
    const packed = isGit ? await packFromGit(this.root.manager, link) : packedIn(link);
    const [entry] = entriesOf(packed);
    // Many a package of settings or commands names an entry point that it never had.
    if (!entry || hasEntry(packed) || (found && entriesOf(found.dir).includes(entry) && !hasEntry(found.dir)))
      return packed;
    throw new Failure(
      isGit
        ? `an install of ${link.name} from git lacks its entry point, ${entry}. Have its "prepare" script build that, since such an install does not run "build"`
        : `the files that ${link.name} would publish lack its entry point, ${entry}. Check its "build" script and "files", or name the folder that it is published from in "publishConfig.directory"`,
    );
  }

  private fill(copy: string, packed: string): void {
    if (this.copies.has(copy)) return;
    this.copies.set(copy, packed);
    const bundled = path.join(packed, 'node_modules');
    const isScope = (name: string): boolean => name.startsWith('@');
    const names = everyNameIn(bundled).flatMap((name) =>
      isScope(name) ? everyNameIn(path.join(bundled, name)).map((inner) => `${name}/${inner}`) : [name],
    );
    replaceFiles(copy, packed);
    for (const name of names) {
      remove(path.join(copy, 'node_modules', name));
      cpSync(path.join(bundled, name), path.join(copy, 'node_modules', name), { recursive: true });
    }
    writeFileSync(path.join(copy, MARK), packed);
    this.installed.forget(copy);
    for (const [, file] of programsOf(this.installed.manifestAt(copy), copy)) if (isFile(file)) chmodSync(file, 0o755);
  }

  private linkPrograms(user: string, copy: string, published: Manifest | null): void {
    const bin = (dir: string, name: string): string => path.join(dir, 'node_modules', '.bin', name);
    const programs = programsOf(this.installed.manifestAt(copy), copy);
    for (const [name] of published ? programsOf(published, copy) : [])
      if (!programs.some(([other]) => other === name)) for (const dir of [user, this.root.dir]) remove(bin(dir, name));
    for (const [name, file] of programs) symlink(file, bin(user, name));
  }
}

/** A package's commands, each with its file. */
function programsOf({ name = '', bin }: Manifest, dir: string): [string, string][] {
  return Object.entries(typeof bin === 'string' ? { [withoutScope(name)]: bin } : bin)
    .map(([program, file]): [string, string] => [path.basename(program), path.join(dir, file)])
    .filter(([program, file]) => /\w/.test(program) && isInside(dir, file));
}
