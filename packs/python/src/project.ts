import { existsSync } from 'node:fs';
import path from 'node:path';
import { TomlError } from 'smol-toml';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { Failure } from '@/packs/support/script';
import { type Pipfile, readPipfile } from './pipfile';
import { type Declared, type Pyproject, placeIn, readPyproject, requirementsOf } from './pyproject';
import { normalise, type RequirementsFile, readRequirements, readText } from './requirements';
import { readSetupCfg, readSetupPy } from './setuptools';

/** What the manifests of one folder say together. */
export interface Project {
  /** Absolute. */
  dir: string;
  manifest: string;
  name: string | null;
  version: string | null;
  /** It has code to install, and not only requirements. */
  isBuilt: boolean;
  pyproject: Pyproject | undefined;
  pipfile: Pipfile | undefined;
  requirements: Declared[];
  /** Its requirements files, by their paths from its folder. */
  lists: Map<string, RequirementsFile>;
}

export class Unreadable extends Failure {
  readonly line: number | undefined;
  readonly reason: string;

  constructor(
    readonly file: string,
    error: unknown,
  ) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const [first = ''] = (error instanceof Error ? error.message : String(error)).split('\n');
    const reason = issue ? `${issue.path.join('.')}: ${issue.message}` : first;
    super(`${path.basename(file)} cannot be read (${reason})`);
    this.reason = reason;
    this.line = error instanceof TomlError ? error.line : undefined;
  }
}

export function readIfThere<Content>(file: string, reader: (file: string) => Content): Content | undefined {
  try {
    return existsSync(file) ? reader(file) : undefined;
  } catch (error) {
    throw new Unreadable(file, error);
  }
}

const LISTS = ['*requirements*.{txt,in}', 'requirements/*.{txt,in}', '{test,tests,doc,docs}/*requirements*.txt'];

/** Null for a folder that has nothing but the settings of tools. */
export function readProject(dir: string): Project | null {
  const at = (name: string): string => path.join(dir, name);
  const pyproject = readIfThere(at('pyproject.toml'), readPyproject);
  const cfg = readIfThere(at('setup.cfg'), (file) => readSetupCfg(file, dir));
  const script = readIfThere(at('setup.py'), (file) => readSetupPy(file, dir));
  const isReplaced = ['uv.lock', 'poetry.lock'].map(at).some(existsSync);
  const pipfile = isReplaced ? undefined : readIfThere(at('Pipfile'), (file) => readPipfile(file, dir));
  const lists = new Map<string, RequirementsFile>();
  for (const name of globSync(LISTS, { cwd: dir }).sort()) {
    const list = readIfThere(at(name), (file) => readRequirements(file, dir));
    if (list) lists.set(name, list);
  }
  const { project, tool } = pyproject ?? {};
  const declared = pyproject ? requirementsOf(pyproject, dir) : [];
  const manifest = [
    (project ?? tool?.poetry ?? tool?.uv?.workspace) && 'pyproject.toml',
    cfg?.name && 'setup.cfg',
    script && 'setup.py',
    pipfile && 'Pipfile',
    [...lists.keys()].find((name) => name === 'requirements.txt'),
    [...lists.keys()].find((name) => /^(?:requirements\/)?[^/]+\.txt$/.test(name)),
    declared.some(({ kind }) => kind === 'group') && 'pyproject.toml',
  ].find(Boolean);
  if (!manifest) return null;

  const name = project?.name ?? tool?.poetry?.name ?? cfg?.name ?? script?.name;
  // Without a build system, uv installs no code, and pip uses setuptools.
  const suitsPip = name && !existsSync(at('uv.lock')) && ['src', name.replaceAll('-', '_')].map(at).some(existsSync);
  const hasBackend = Boolean(
    script || (name && (pyproject?.['build-system'] || tool?.poetry || cfg?.name || suitsPip)),
  );
  // A package that takes its dependencies from a file hands them on to its consumers.
  const code = ['setup.py', 'setup.cfg', 'pyproject.toml'].map((each) => readIfThere(at(each), readText)).join();
  const handsOn = (file: string): boolean => hasBackend && code.includes(path.basename(file));
  const listed = [...lists].flatMap(([part, list]) =>
    list.requirements.map((each): Declared => ({ ...each, kind: handsOn(part) ? 'extra' : 'file', part })),
  );
  return {
    ...{ dir, manifest, pyproject, pipfile, lists, name: name ? normalise(name) : null },
    version: project?.version ?? tool?.poetry?.version ?? cfg?.version ?? script?.version ?? null,
    isBuilt: tool?.uv?.package ?? (tool?.poetry?.['package-mode'] !== false && hasBackend),
    requirements: [...declared, ...[cfg, script, pipfile].flatMap((each) => each?.requirements ?? []), ...listed],
  };
}

/** A project's requirements, each with the place that its sources, or those of its workspace, give it. */
export function withSources(project: Project, root: Project, members: readonly Project[]): Declared[] {
  return project.requirements.map((requirement) => {
    const { name } = requirement;
    // Poetry's table adds the place to what [project] lists.
    const twin = project.requirements.find((each) => each.name === name && each.kind === 'main' && each.folder);
    if (twin?.folder && name) return { ...requirement, folder: twin.folder };
    for (const { pyproject, dir } of [project, root]) {
      const [source] =
        Object.entries(pyproject?.tool.uv?.sources ?? {}).find(([key]) => normalise(key) === name)?.[1] ?? [];
      const member = source?.workspace ? members.find((each) => each.name === name) : undefined;
      if (source) return { ...requirement, ...(member ? { folder: member.dir } : placeIn(source, dir)) };
    }
    return requirement;
  });
}
