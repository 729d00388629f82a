import path from 'node:path';
import { quote } from 'shlex';
import { isWithin } from '@/lib/engine/ecosystems/dependencies';
import type { Need, SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import { type FoundPackage, isSample, type ReadAnswer } from '@/packs/support/script';
import { type GoFile, readGoFile, replacementOf, UnreadableFile } from './go';

interface Workspace {
  dir: string;
  file: GoFile;
  /** The folders that it uses. */
  members: string[];
}

/** Go keeps its samples in testdata, so a module in a folder of tests is the tests' own. */
const TEST_FOLDER = /(?<=^|\/)tests?\//g;
const isForTests = (file: string): boolean => file.search(TEST_FOLDER) >= 0;
/** Go itself passes over folders that start with an underscore. */
const isOwn = (file: string): boolean => !isSample(file.replace(TEST_FOLDER, '')) && !/(?:^|\/)_[^/]*\//.test(file);
const folderAt = (from: string, dir: string): string => path.relative('.', path.resolve(from, dir)) || '.';

export function read({ files }: { files: string[] }): ReadAnswer {
  const problems: NonNullable<ReadAnswer['problems']> = [];
  const [withCode, withTests] = [modulesWith('.go', files), modulesWith('_test.go', files)];
  const readAll = (name: string, isWanted: (file: string) => boolean): [string, GoFile][] =>
    files.flatMap((file) => {
      if (path.basename(file) !== name || !isWanted(file)) return [];
      try {
        const parsed = readGoFile(file);
        if (name === 'go.work' || parsed.Module?.Path) return [[path.dirname(file), parsed]];
        // Without code, an empty go.mod only keeps its folder out of the module around it.
        if (withCode.has(path.dirname(file))) problems.push({ file, message: 'it has no "module" line' });
      } catch (error) {
        if (!(error instanceof UnreadableFile)) throw error;
        problems.push({ file, line: error.line, message: error.message });
      }
      return [];
    });

  const workspaces = readAll('go.work', isOwn)
    .map(([dir, file]) => ({ dir, file, members: file.Use.map(({ DiskPath }) => folderAt(dir, DiskPath)) }))
    .sort((a, b) => b.dir.length - a.dir.length);
  const isListed = (file: string): boolean => workspaces.some(({ members }) => members.includes(path.dirname(file)));
  const modules = new Map(readAll('go.mod', (file) => isOwn(file) || isListed(file)));
  const checkout = { files: new Set(files), modules, workspaces, withCode, withTests };
  const found = [...modules].map(([dir, file]) => moduleAt(dir, file, checkout));
  const roots = workspaces.filter(({ dir }) => !modules.has(dir)).map((each) => workspaceRoot(each, checkout));
  return { packages: [...roots, ...found, ...found.flatMap((each) => earlierMajors(each, found))], problems };
}

interface Checkout {
  files: ReadonlySet<string>;
  modules: ReadonlyMap<string, GoFile>;
  /** The deepest first. */
  workspaces: readonly Workspace[];
  withCode: ReadonlySet<string>;
  withTests: ReadonlySet<string>;
}

function moduleAt(dir: string, file: GoFile, checkout: Checkout): FoundPackage {
  const name = file.Module?.Path ?? '';
  const around = checkout.workspaces.find((each) => isWithin(each.dir, dir));
  const workspace = around?.members.includes(dir) ? around : undefined;
  const { stem, major } = majorOf(name);
  // A person's own go.work would bring in checkouts that will not merge, and Go refuses a module that is no member.
  const go = workspace ? 'go' : 'GOWORK=off go';
  const manifest = path.join(dir, 'go.mod');
  const needs = file.Require.map((required) => needOf(required, { dir, file }, workspace, checkout));
  // It is linked for the gates of the unit that it lies in, and is no unit or upstream of its own.
  if (!workspace && isForTests(manifest)) return { name: null, dir, manifest, root: dir, is_workspace: true, needs };
  return {
    ...{ name, unit: path.basename(stem), dir, manifest, root: workspace?.dir ?? dir, series: [major] },
    needs: [...needs, ...(workspace ? unstatedNeeds(dir, workspace, checkout) : [])],
    gates: checkout.withCode.has(dir) ? gatesOf(go, './...', checkout.withTests.has(dir)) : [],
  };
}

/** Members can import one another with no `require` line. Where none has such a line, each may use any other. */
function unstatedNeeds(dir: string, { members }: Workspace, { modules, withCode }: Checkout): Need[] {
  const nameOf = (member: string): string | undefined => modules.get(member)?.Module?.Path;
  const required = new Set(members.flatMap((member) => modules.get(member)?.Require.map(({ Path }) => Path) ?? []));
  if (!withCode.has(dir) || members.some((member) => required.has(nameOf(member) ?? ''))) return [];
  return members
    .flatMap((member) => (member !== dir && withCode.has(member) && nameOf(member)) || [])
    .map((name) => ({ name, range: '', newest: null, from: 'workspace', dev: true }));
}

function needOf(
  required: GoFile['Require'][number],
  module: { dir: string; file: GoFile },
  workspace: Workspace | undefined,
  { files, modules }: Checkout,
): Need {
  const need = { name: required.Path, range: required.Version ?? '', newest: null, dev: false };
  if (workspace?.members.some((dir) => modules.get(dir)?.Module?.Path === required.Path))
    return { ...need, from: 'workspace' };
  const owner = workspace && replacementOf(required, workspace.file) ? workspace : module;
  const { Path: name, Version: range } = replacementOf(required, owner.file) ?? required;
  if (range) return { ...need, name, range, newest: [majorOf(name).major], from: 'registry' };
  const dir = folderAt(owner.dir, name);
  if (!files.has(path.join(dir, 'go.mod'))) return { ...need, from: 'folder' };
  return { ...need, name: modules.get(dir)?.Module?.Path ?? need.name, from: 'workspace' };
}

/** Versions 0 and 1 share a path, and Go takes them for compatible. */
function majorOf(modulePath: string): { stem: string; major: number } {
  const suffix = modulePath.startsWith('gopkg.in/') ? /\.v(\d{1,3})$/ : /\/v([2-9]|[1-9]\d{1,2})$/;
  return { stem: modulePath.replace(suffix, ''), major: Math.max(1, Number(suffix.exec(modulePath)?.[1] ?? 1)) };
}

/** A module also answers to the paths of its earlier majors, so that a consumer that stays on one is named. */
function earlierMajors(module: FoundPackage, all: readonly FoundPackage[]): FoundPackage[] {
  const { stem, major } = majorOf(module.name ?? '');
  const kept = all.map(({ name }) => majorOf(name ?? '')).filter((other) => other.stem === stem);
  const oldest = Math.max(0, ...kept.map((other) => other.major).filter((other) => other < major)) + 1;
  return Array.from({ length: major - oldest }, (_, index) => {
    const earlier = oldest + index;
    const name = stem.startsWith('gopkg.in/') ? `${stem}.v${earlier}` : earlier === 1 ? stem : `${stem}/v${earlier}`;
    return { ...module, name, needs: [], gates: [] };
  });
}

function workspaceRoot({ dir, members }: Workspace, { withCode, withTests }: Checkout): FoundPackage {
  const own = members.filter((member) => withCode.has(member) && isWithin(dir, member));
  const hasTests = own.some((member) => withTests.has(member));
  const patterns = own.map((member) => quote(`./${path.relative(dir, member)}/...`));
  const gates = patterns.length > 0 ? gatesOf('go', patterns.join(' '), hasTests) : [];
  return { name: null, dir, manifest: path.join(dir, 'go.work'), root: dir, is_workspace: true, gates };
}

/** `go vet ./...` fails in a module without a package, and `go test ./...` is no pass in one without a test. */
function modulesWith(ending: string, files: readonly string[]): Set<string> {
  const dirs = files.filter((file) => path.basename(file) === 'go.mod').map((file) => path.dirname(file));
  dirs.sort((a, b) => b.length - a.length);
  const sources = files.filter(
    (file) => file.endsWith(ending) && !/(?:^|\/)(?:vendor\/|testdata\/|tools\.go$)/.test(file),
  );
  return new Set(sources.flatMap((file) => dirs.find((dir) => isWithin(dir, file)) ?? []));
}

function gatesOf(go: string, packages: string, hasTests: boolean): SuggestedGate[] {
  // Markdown stays an input, since a package may embed it.
  const common = { inputs: ['!.changeset/'], outputs: [] };
  return [
    { id: 'go-lint', title: 'Go vet', from_level: 'static', command: `${go} vet ${packages}`, ...common },
    // Go's cache of results does not see all that a test reads.
    { id: 'go-test', title: 'Go tests', from_level: 'build', command: `${go} test -count=1 ${packages}`, ...common },
  ].filter(({ id }) => hasTests || id !== 'go-test');
}
