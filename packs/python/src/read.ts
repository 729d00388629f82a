import path from 'node:path';
import picomatch from 'picomatch';
import type { Need } from '@/lib/engine/ecosystems/protocol';
import { type FoundPackage, isSample, type ReadAnswer } from '@/packs/support/script';
import { gatesOf } from './gates';
import { type Project, readProject, Unreadable, withSources } from './project';
import type { Declared } from './pyproject';
import { normalise } from './requirements';
import { newestOf, seriesOfVersion } from './versions';

const MANIFEST =
  /(?:^|\/)(?:pyproject\.toml|setup\.cfg|setup\.py|Pipfile|[^/]*requirements[^/]*\.txt|requirements\/[^/]+\.txt)$/;
/** The requirements in these folders belong to the project above them. */
const SIDE_FOLDER = /(?:^|\/)(?:requirements|docs?|tests?)$/;

/** The projects in a copy of a checkout's manifests. */
export function read(folder: string, files: readonly string[]): ReadAnswer {
  const top = path.resolve(folder);
  const fromTop = (file: string): string => path.relative(top, file) || '.';
  const filesIn = ({ dir }: Project): readonly string[] => {
    const prefix = `${fromTop(dir)}/`;
    return dir === top
      ? files
      : files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
  };
  const dirs = files
    .filter((file) => MANIFEST.test(file))
    .map((file) => path.dirname(file.replace(/(^|\/)requirements\/(?=[^/]+\.txt$)/, '$1')));
  const unreadable: Unreadable[] = [];
  const found = [...new Set(dirs)].sort().flatMap((dir) => {
    try {
      return readProject(path.resolve(top, dir)) ?? [];
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      unreadable.push(error);
      return [];
    }
  });
  const workspaceOf = (dir: string): Project | undefined => found.findLast((root) => lists(root, dir));
  const isWanted = (file: string): boolean => !isSample(fromTop(file)) || workspaceOf(path.dirname(file)) !== undefined;
  const projects = found.filter((project) => {
    if (!isWanted(path.join(project.dir, path.basename(project.manifest)))) return false;
    if (!project.manifest.endsWith('.txt')) return true;
    return (
      !SIDE_FOLDER.test(fromTop(project.dir)) &&
      filesIn(project).some((file) => file.endsWith('.py') && !/^docs?\//.test(file))
    );
  });

  const needOf = ({ name, range, url, folder, kind }: Declared): Need => {
    const place = folder && fromTop(folder);
    return {
      // Of a folder in another checkout, or of a repository, only its own name can be seen from here.
      name: name || (found.find(({ dir }) => dir === folder)?.name ?? lastName(folder ?? url ?? '')),
      range: place ? '' : (url?.replace(/\/\/[^/]*@/, '//') ?? range),
      newest: place || url ? null : newestOf(range),
      from: place ? (/^\.\.(?:\/|$)/.test(place) ? 'folder' : 'workspace') : 'registry',
      dev: kind !== 'main' && kind !== 'extra',
    };
  };
  const packages = projects.map((project): FoundPackage => {
    const { version, dir } = project;
    const name = project.name ?? (project.manifest === 'setup.py' ? nameOfOnlyPackage(filesIn(project)) : null);
    const root = workspaceOf(dir) ?? project;
    const members = projects.filter((each) => each === root || workspaceOf(each.dir) === root);
    const needs = withSources(project, root, members)
      .filter(({ folder }) => folder !== dir)
      .map(needOf)
      .filter((need) => need.name && need.name !== name);
    const others = projects
      .filter((each) => each.dir.startsWith(`${dir}/`))
      .map((each) => `${path.relative(dir, each.dir)}/`);
    const own = filesIn(project).filter((file) => !others.some((prefix) => file.startsWith(prefix)));
    const isWorkspace =
      members.length > 1 && project === root && !project.isBuilt && !own.some((file) => file.endsWith('.py'));
    return {
      ...{ name, version, series: seriesOfVersion(version), is_workspace: isWorkspace },
      ...{ dir: fromTop(dir), root: fromTop(root.dir), manifest: fromTop(path.join(dir, project.manifest)) },
      needs: [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()],
      gates: gatesOf(project, root, isWorkspace ? filesIn(project) : own, filesIn(root)),
    };
  });
  const problems = unreadable
    .filter(({ file }) => isWanted(file))
    .map(({ file, line, reason }) => ({ file: fromTop(file), line, message: reason }));
  return { packages, problems };
}

/** Where setup.py computes its name, consumers most likely know it by that of its one package. */
function nameOfOnlyPackage(files: readonly string[]): string | null {
  const names = files.flatMap((file) => /^(?:src\/)?(\w+)\/__init__\.py$/.exec(file)?.[1] ?? []);
  const [only, ...more] = names.filter((name) => !/^(?:tests?|docs?|examples?|scripts|benchmarks?)$/.test(name));
  return only && more.length === 0 ? normalise(only) : null;
}

/** Whether a project is a uv workspace with a member in that folder. */
function lists(root: Project, dir: string): boolean {
  const { members = [], exclude = [] } = root.pyproject?.tool.uv?.workspace ?? {};
  const matches = (globs: string[]): boolean =>
    globs.some((glob) => picomatch.isMatch(path.relative(root.dir, dir), path.join(glob, '.') || '.'));
  return dir.startsWith(`${root.dir}/`) && matches(members) && !matches(exclude);
}

function lastName(place: string): string {
  const inner = /[#&]subdirectory=([^&]+)/.exec(place)?.[1];
  return normalise(path.basename(inner ?? place.replace(/#.*/, '').replace(/(?<=\w\/.*)@.*/, ''), '.git'));
}
