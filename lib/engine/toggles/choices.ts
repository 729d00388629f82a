import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { type ChoicesData, choicesFileSchema } from '@/lib/engine/packs/schemas/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { namesIn } from '@/lib/system/files';
import { fileNameOf, slug } from '@/lib/system/names';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { KeyPath, YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

/** A layer that is a file, and so can be written. */
export type FileLayer =
  | { layer: 'task'; name: string; team: false }
  | { layer: 'repo' | 'scope'; name: string; team: boolean }
  | { layer: 'workspace'; name: null; team: boolean };

export const taskLayer = (name: string): FileLayer => ({ layer: 'task', name, team: false });

export const workspaceLayer = (team: boolean): FileLayer => ({ layer: 'workspace', name: null, team });

export interface Choices {
  yaml: YamlFile;
  data: ChoicesData;
}

/** One value and its reason, and the keys under which each stands or would stand. */
export interface Choice {
  value: string | undefined;
  reason: string | undefined;
  valueKeys: KeyPath;
  reasonKeys: KeyPath;
}

export function choicesFile(workspace: Workspace, fileLayer: FileLayer): string {
  if (fileLayer.layer !== 'task')
    return fileLayer.team ? teamChoicesFile(workspace) : path.join(workspace.stateDir, 'toggles.yaml');
  // `tasksWithChoices` knows a task such as `fix/a` only by its file's name, which must lead back to that file.
  const stem = fileLayer.name.replace(/~[0-9a-f]{8}$/, '');
  const name = slug(stem) === stem ? fileLayer.name : fileNameOf(fileLayer.name);
  return path.join(workspace.stateDir, 'state', `toggles-${name}.yaml`);
}

export function parseChoices(yaml: YamlFile, warnings: Problem[]): Choices {
  const data = parseFile(yaml, choicesFileSchema, warnings);
  warnings.push(...misplacedValues({ yaml, data }));
  return { yaml, data };
}

/** Choices that nothing reads, because a name in them is unknown. A pack that waits on a scope may know a toggle far from all of these. */
export function strayChoices(
  { yaml, data }: Choices,
  toggles: readonly string[],
  { repos, scopes }: Workspace,
): Problem[] {
  const stray = (kind: string, keys: string[], known: Iterable<string>): Problem => ({
    message: `The choice under "${keys.join('.')}" is not read, because the ${kind} is unknown.`,
    next: suggestName(keys.at(-1) ?? '', known),
    source: yaml.sourceOf(keys),
  });
  const blocks = (key: 'repos' | 'scopes'): string[][] =>
    Object.entries(data[key]).flatMap(([name, block]) =>
      block.values
        ? Object.keys(block.values).map((id) => [key, name, 'values', id])
        : Object.keys(block).map((id) => [key, name, id]),
    );
  const isTypo = (id = ''): boolean => !toggles.includes(id) && toggles.some((known) => distance(id, known) <= 2);
  const values = [
    ...Object.keys(data.values ?? {}).map((id) => ['values', id]),
    ...blocks('repos'),
    ...blocks('scopes'),
  ];
  return [
    ...Object.keys(data.repos)
      .filter((name) => !repos.has(name))
      .map((name) => stray('repository', ['repos', name], repos.keys())),
    ...Object.keys(data.scopes)
      .filter((name) => !scopes.has(name))
      .map((name) => stray('scope', ['scopes', name], scopes.keys())),
    ...values.filter((keys) => isTypo(keys.at(-1))).map((keys) => stray('toggle', keys, toggles)),
  ];
}

/** Values that stand beside `values:` where they are not read. */
export function misplacedValues({ yaml, data }: Choices): Problem[] {
  const blocks = [
    ...Object.entries(data.scopes).map(([name, block]) => ({ keys: ['scopes', name], block, own: ['profile'] })),
    ...Object.entries(data.repos).flatMap(([name, block]) =>
      block.values ? [{ keys: ['repos', name], block, own: [] }] : [],
    ),
  ];
  return blocks.flatMap(({ keys, block, own }) =>
    Object.keys(block)
      .filter((key) => !['values', 'reasons', ...own].includes(key))
      .map((key) => ({
        message: `"${[...keys, key].join('.')}" is not read, because it is not under "values".`,
        next: `Write it as "${keys[1]}: { values: { ${key}: … } }".`,
        source: yaml.sourceOf([...keys, key]),
      })),
  );
}

export function choiceAt({ data }: Choices, fileLayer: FileLayer, id: string): Choice {
  const base =
    fileLayer.layer === 'repo'
      ? ['repos', fileLayer.name]
      : fileLayer.layer === 'scope'
        ? ['scopes', fileLayer.name]
        : [];
  const own = <T>(map: Record<string, T> | undefined, key: string): T | undefined =>
    map && Object.hasOwn(map, key) ? map[key] : undefined;
  const block: { values?: Record<string, string> | undefined; reasons: Record<string, string> } | undefined =
    fileLayer.layer === 'repo'
      ? own(data.repos, fileLayer.name)
      : fileLayer.layer === 'scope'
        ? own(data.scopes, fileLayer.name)
        : data;
  const reason = { reason: own(block?.reasons, id), reasonKeys: [...base, 'reasons', id] };
  // The profile is a key of its block, and so is each value in a repository's flat shape.
  const isFlat =
    fileLayer.layer === 'repo' && block && !block.values && Object.keys(block).some((key) => key !== 'reasons');
  if (id !== 'profile' && !isFlat)
    return { value: own(block?.values, id), valueKeys: [...base, 'values', id], ...reason };
  const value = own<unknown>(block, id);
  return { value: typeof value === 'string' ? value : undefined, valueKeys: [...base, id], ...reason };
}

/** As the `source` of a value names it. */
export const layerLabel = ({ layer, name }: FileLayer): string =>
  layer === 'repo' || layer === 'scope' ? `${layer} ${name}` : layer;

/** The blocks of one file: `top`, then each scope's and repository's. A task's file has only its top. */
export function fileLayersIn({ data }: Choices, top: FileLayer): FileLayer[] {
  if (top.layer === 'task') return [top];
  const { team } = top;
  return [
    top,
    ...Object.keys(data.scopes).map((name): FileLayer => ({ layer: 'scope', name, team })),
    ...Object.keys(data.repos).map((name): FileLayer => ({ layer: 'repo', name, team })),
  ];
}

/** The toggles for which a block holds a value or a reason. */
export function idsAt({ data }: Choices, fileLayer: FileLayer): string[] {
  const block =
    fileLayer.layer === 'repo'
      ? data.repos[fileLayer.name]
      : fileLayer.layer === 'scope'
        ? data.scopes[fileLayer.name]
        : data;
  if (!block) return [];
  const { values, reasons, ...rest } = block;
  const flat = Object.keys(rest).filter((key) => (fileLayer.layer === 'repo' ? !values : key === 'profile'));
  return unique([...flat, ...Object.keys(values ?? {}), ...Object.keys(reasons)]);
}

/** The tasks and sessions that have a choices file, as their files name them. */
export function tasksWithChoices({ stateDir }: Workspace): string[] {
  return namesIn(path.join(stateDir, 'state')).flatMap((name) => name.match(/^toggles-(.+)\.yaml$/)?.[1] ?? []);
}

export const describeLayer = (fileLayer: FileLayer): string =>
  fileLayer.layer === 'task' ? `task ${fileLayer.name}` : `${layerLabel(fileLayer)}${fileLayer.team ? ' (team)' : ''}`;
