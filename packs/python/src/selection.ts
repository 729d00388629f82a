// Which of a root's extras, groups and requirements files its gates are likely to need.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { Failure } from '@/packs/support/script';
import { type Project, readProject, withSources } from './project';
import type { Declared } from './pyproject';
import { normalise } from './requirements';

export interface Selected {
  project: Project;
  /** False for a project that a member takes from a folder. */
  isMember: boolean;
  /** What the chosen parts require. */
  requirements: Declared[];
  extras: string[];
  groups: string[];
  files: string[];
}

/** Says whether a gate has asked for a part. */
export type Asked = (kind: 'extra' | 'group', part: string) => boolean;

const FOR_GATES = /^(?:|base|common|dev|develop|development|tests?|testing|lint|linting|typing|types|typecheck)$/;
const TOOLS = ['pytest', 'ruff', 'flake8', 'mypy', 'pyright'];

const stemOf = (file: string): string => file.replace(/\.txt$/, '').replace(/[-_./]*requirements[-_./]*/g, '');

function select(project: Project, all: Declared[], isMember: boolean, asked: Asked): Selected {
  const isFile = ({ part }: Declared): boolean => project.lists.has(part);
  const conflicts = project.pyproject?.tool.uv?.conflicts.flat().map(({ extra, group }) => extra ?? group) ?? [];
  const hasLock = ['uv.lock', 'poetry.lock'].some((name) => existsSync(path.join(project.dir, name)));
  // Beside a lockfile, a requirements file is an export of it, or serves something else.
  const usable = all.filter((each) => !isFile(each) || (!hasLock && each.part.endsWith('.txt')));
  const optional = isMember
    ? usable.filter(({ kind, part }) => kind !== 'build' && part && !conflicts.includes(part))
    : [];
  const idOf = ({ kind, part }: Declared): string => `${kind} ${part}`;
  const defaults = (isMember && project.pyproject?.tool.uv?.['default-groups']) || [];
  const isDefault = (group: string): boolean => defaults === 'all' || defaults.map(normalise).includes(group);
  const isAsked = ({ kind, part }: Declared): boolean =>
    (kind === 'extra' && asked(kind, part)) || (kind === 'group' && (asked(kind, part) || isDefault(part)));
  const parts = new Set(
    [
      ...optional.filter(({ part }) => part === project.manifest || FOR_GATES.test(stemOf(part))),
      ...usable.filter(isAsked),
    ].map(idOf),
  );
  for (const tool of TOOLS) {
    const [first, ...others] = optional.filter(({ name }) => name === tool).map(idOf);
    if (first && !others.some((id) => parts.has(id))) parts.add(first);
  }
  const requirements = usable.filter((each) => each.kind === 'main' || parts.has(idOf(each)));
  const partsOf = (holds: (each: Declared) => boolean): string[] => [
    ...new Set(requirements.filter(holds).map(({ part }) => part)),
  ];
  return {
    ...{ project, isMember, requirements, files: partsOf(isFile) },
    extras: partsOf((each) => each.kind === 'extra' && !isFile(each)),
    groups: partsOf(({ kind }) => kind === 'group'),
  };
}

/** The root's own projects, then those that they take from folders and that are not linked. */
export function selectAll(dir: string, { packages, links }: RootRequest, asked: Asked = () => false): Selected[] {
  const projectIn = (folder: string): Project => {
    const project = readProject(folder);
    if (!project) throw new Failure(`there is no Python project in ${path.relative(dir, folder) || dir}`);
    return project;
  };
  const root = projectIn(dir);
  const members = [
    root,
    ...packages.filter((each) => path.resolve(each.dir) !== dir).map((each) => projectIn(each.dir)),
  ];
  const named = (each: Declared): Declared => {
    const name = each.name || links.find((link) => path.resolve(link.dir) === each.folder)?.name;
    return name ? { ...each, name } : each;
  };
  const of = (project: Project): Selected =>
    select(project, withSources(project, root, members).map(named), members.includes(project), asked);
  const selected = members.map(of);
  // A linked project is not installed from its folder, but those that it takes from theirs are on no index.
  const visited = [...selected];
  for (const { requirements } of visited)
    for (const { name, folder } of requirements) {
      if (!folder || visited.some(({ project }) => project.dir === folder)) continue;
      const link = links.find((each) => each.name === name);
      if (link && visited.some(({ project }) => project.dir === link.dir)) continue;
      const found = of({ ...projectIn(link?.dir ?? folder), isBuilt: true });
      visited.push(found);
      if (!link) selected.push(found);
    }
  // `-e .[fast]` and `app[fast]` ask a project of the selection for more.
  const all = selected.flatMap(({ requirements }) => requirements);
  return selected.map((each) => {
    const onIt = all.filter(({ name, folder }) => folder === each.project.dir || name === each.project.name);
    return { ...each, extras: [...new Set([...each.extras, ...onIt.flatMap(({ extras }) => extras)])] };
  });
}
