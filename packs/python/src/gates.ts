import path from 'node:path';
import type { SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import type { Project } from './project';

/** `files` are those of the project's folder, and `rootFiles` those of its workspace's, each from there. */
export function gatesOf(
  project: Project,
  root: Project,
  files: readonly string[],
  rootFiles: readonly string[],
): SuggestedGate[] {
  const has = (pattern: RegExp): boolean => [...files, ...rootFiles].some((file) => pattern.test(file));
  const needs = (tool: string): boolean =>
    [project, root].some(({ requirements }) =>
      requirements.some(({ name }) => name === tool || name.startsWith(`${tool}-`)),
    );
  const configures = (tool: string): boolean =>
    [project, root].some(({ pyproject }) => pyproject?.tool[tool] !== undefined);
  const usesUv = has(/^uv\.lock$/) || root.pyproject?.tool.uv?.workspace !== undefined;
  const usesPoetry = !usesUv && (has(/^poetry\.lock$/) || configures('poetry'));
  const run = (tool: string, args = ''): string => {
    const runner = usesUv ? `uv run${selecting(tool, project, root)}` : usesPoetry ? 'poetry run' : 'python3 -m';
    return `${runner} ${tool} ${args}`.trim();
  };
  const gate = (id: string, title: string, from_level: string, command: string): SuggestedGate => ({
    ...{ id: `python-${id}`, title, from_level, command, outputs: [] },
  });

  const gates: SuggestedGate[] = [];
  if (needs('ruff')) gates.push(gate('lint', 'Lint', 'static', run('ruff', 'check .')));
  else if (needs('flake8')) gates.push(gate('lint', 'Lint', 'static', run('flake8')));
  if (needs('mypy') && (project.pyproject?.tool.mypy || files.some((file) => /^\.?mypy\.ini$/.test(file)))) {
    const settings = project.pyproject?.tool.mypy;
    const namesFiles =
      typeof settings === 'object' && settings && ['files', 'packages', 'modules'].some((key) => key in settings);
    const target = files.some((file) => file.startsWith('src/')) ? 'src' : '.';
    gates.push(gate('types', 'Types', 'static', run('mypy', namesFiles ? '' : target)));
  } else if (needs('pyright')) gates.push(gate('types', 'Types', 'static', run('pyright')));
  // pytest runs the tests of unittest too, and fails where it finds none. Prose stays an input, for doctests.
  if (files.some(isTest)) gates.push(gate('test', 'Tests', 'build', run('pytest')));
  return gates;
}

const isTest = (file: string): boolean => /^(?:test_.*|.*_test)\.py$/.test(path.basename(file));

/** `uv run` installs only the group `dev` by itself, and in a member's folder only what the member needs. */
function selecting(tool: string, project: Project, root: Project): string {
  const find = ({ requirements }: Project) => requirements.filter(({ name, kind }) => name === tool && kind !== 'file');
  const own = find(project);
  const found = own.length > 0 ? own : find(root);
  const [first] = found;
  if (!first) return ` --with ${tool}`;
  const all = own.length > 0 ? '' : ' --all-packages';
  if (found.some(({ kind, part }) => kind === 'main' || (kind === 'group' && part === 'dev'))) return all;
  return /^(?!hatch-)[a-z0-9-]+$/.test(first.part) ? `${all} --${first.kind} ${first.part}` : ` --with ${tool}`;
}
