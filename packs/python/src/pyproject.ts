import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { normalise, parseRequirement, placeOf, type Requirement, readText } from './requirements';
import { fromPoetry } from './versions';

/** A requirement with the part of the manifest that has it. */
export interface Declared extends Requirement {
  kind: 'main' | 'extra' | 'group' | 'build' | 'file';
  /** The name of the extra or the group, or the file's path. */
  part: string;
}

const strings = z.array(z.string());
const table = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value).default({});
const text = z.string().optional();

const sourceSchema = z.object({
  ...{ path: text, git: text, url: text, rev: text, tag: text, branch: text, subdirectory: text },
  ...{ version: text, markers: text, python: text, extras: strings.default([]), optional: z.boolean().optional() },
  workspace: z.unknown().optional(),
});
export type Source = z.output<typeof sourceSchema>;

const oneOrMore = z.union([z.array(sourceSchema), sourceSchema.transform((source) => [source])]);
const poetryNeeds = table(z.union([z.string().transform((version) => [sourceSchema.parse({ version })]), oneOrMore]));

/** A plugin of Hatch that computes what [project] calls dynamic. Its keys are its own, so they may mean anything. */
const hookSchema = z.object({ dependencies: strings.catch([]), 'optional-dependencies': table(strings).catch({}) });
const indexes = z.array(z.object({ url: text })).default([]);

const pyprojectSchema = z.object({
  'build-system': z.object({ requires: strings.default([]) }).optional(),
  project: z
    .object({ name: text, version: text, dependencies: strings.default([]), 'optional-dependencies': table(strings) })
    .optional(),
  'dependency-groups': table(z.array(z.union([z.string(), z.object({ 'include-group': z.string() })]))),
  tool: z
    .looseObject({
      uv: z
        .object({
          package: z.boolean().optional(),
          workspace: z.object({ members: strings.default([]), exclude: strings.default([]) }).optional(),
          sources: table(oneOrMore),
          'default-groups': z.union([strings, z.literal('all')]).default([]),
          index: indexes,
          'dev-dependencies': strings.default([]),
          conflicts: z.array(z.array(z.object({ extra: text, group: text }))).default([]),
        })
        .optional(),
      poetry: z
        .object({
          ...{ name: text, version: text, 'package-mode': z.boolean().optional() },
          ...{ dependencies: poetryNeeds, 'dev-dependencies': poetryNeeds, extras: table(strings) },
          source: indexes,
          group: table(z.object({ dependencies: poetryNeeds })),
        })
        .optional(),
      hatch: z
        .object({
          metadata: z.object({ hooks: table(hookSchema) }).optional(),
          envs: table(z.object({ dependencies: strings.default([]), 'extra-dependencies': strings.default([]) })),
        })
        .optional(),
      pdm: z.object({ 'dev-dependencies': table(strings) }).optional(),
    })
    .default({}),
});
export type Pyproject = z.output<typeof pyprojectSchema>;

export const readPyproject = (file: string): Pyproject => pyprojectSchema.parse(parse(readText(file)));

export function declare(lines: readonly string[], dir: string, kind: Declared['kind'], part = ''): Declared[] {
  return lines.flatMap((line) => {
    const requirement = parseRequirement(line.replace(/^-e\s+|[<>=~]+\s*\{\{.*?\}\}/g, ''), dir);
    return requirement ? [{ ...requirement, kind, part: normalise(part) }] : [];
  });
}

export function requirementsOf(pyproject: Pyproject, dir: string): Declared[] {
  const { project, tool, 'dependency-groups': groups } = pyproject;
  const inGroup = (name: string, above: string[]): string[] =>
    (Object.entries(groups).find(([each]) => normalise(each) === name)?.[1] ?? []).flatMap((entry) => {
      if (typeof entry === 'string') return [entry];
      const included = normalise(entry['include-group']);
      return above.includes(included) ? [] : inGroup(included, [...above, included]);
    });
  const inParts = (parts: Record<string, string[]> = {}, kind: Declared['kind']): Declared[] =>
    Object.entries(parts).flatMap(([part, lines]) => declare(lines, dir, kind, part));
  return [
    ...[project, ...Object.values(tool.hatch?.metadata?.hooks ?? {})].flatMap((each) => [
      ...declare(each?.dependencies ?? [], dir, 'main'),
      ...inParts(each?.['optional-dependencies'], 'extra'),
    ]),
    ...Object.keys(groups).flatMap((name) => declare(inGroup(normalise(name), []), dir, 'group', name)),
    ...declare(tool.uv?.['dev-dependencies'] ?? [], dir, 'group', 'dev'),
    ...inParts(tool.pdm?.['dev-dependencies'], 'group'),
    ...Object.entries(tool.hatch?.envs ?? {}).flatMap(([name, env]) =>
      declare([...env.dependencies, ...env['extra-dependencies']], dir, 'group', `hatch-${name}`),
    ),
    ...poetryRequirements(tool.poetry, dir),
    ...declare(pyproject['build-system']?.requires ?? [], dir, 'build'),
  ];
}

function poetryRequirements(poetry: Pyproject['tool']['poetry'], dir: string): Declared[] {
  if (!poetry) return [];
  const groups = Object.entries(poetry.group).map(([part, group]) => ({ part, needs: group.dependencies }));
  const tables = [
    { part: '', needs: poetry.dependencies },
    { part: 'dev', needs: poetry['dev-dependencies'] },
    ...groups,
  ];
  return tables.flatMap(({ part, needs }) =>
    Object.entries(needs).flatMap(([given, sources]) =>
      (given === 'python' ? [] : sources).flatMap((source): Declared[] => {
        const name = normalise(given);
        const range = fromPoetry(source.version ?? '');
        const need = {
          name,
          range,
          extras: source.extras.map(normalise),
          marker: markerOf(source),
          ...placeIn(source, dir),
        };
        if (part || !source.optional) return [{ ...need, kind: part ? 'group' : 'main', part: normalise(part) }];
        const extras = Object.keys(poetry.extras).filter((extra) =>
          poetry.extras[extra]?.map(normalise).includes(name),
        );
        return (extras.length > 0 ? extras : ['']).map((extra) => ({ ...need, kind: 'extra', part: normalise(extra) }));
      }),
    ),
  );
}

function markerOf({ markers, python = '' }: Source): string {
  const versions = fromPoetry(python).split(',').filter(Boolean);
  const clauses = versions.map((clause) => clause.replace(/^(\W+)(.*)/, 'python_full_version $1 "$2"'));
  return [...(markers ? [`(${markers})`] : []), ...clauses].join(' and ');
}

/** Where a source of uv or Poetry leads, if not to an index. */
export function placeIn(source: Source, dir: string): Pick<Requirement, 'url' | 'folder'> {
  if (source.path) return placeOf(path.resolve(dir, source.path), dir);
  if (!source.git) return source.url ? { url: source.url } : {};
  const ref = source.rev ?? source.tag ?? source.branch;
  const address = source.git.replace(/^git\+/, '').replace(/^(\w+@[^:/]+):/, 'ssh://$1/');
  return {
    url: `git+${address}${ref ? `@${ref}` : ''}${source.subdirectory ? `#subdirectory=${source.subdirectory}` : ''}`,
  };
}
