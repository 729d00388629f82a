import path from 'node:path';
import type * as z from 'zod';
import type { Environment } from '@/lib/system/environment';
import { DeckError, formatSource, type Source } from '@/lib/system/errors';
import { foldersIn, isFile } from '@/lib/system/files';
import { suggestName, unknownName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { type KeyPath, keysInOrder, readYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { type Descriptor, scopeSchema } from './schema';
import { ALL, NO_SCOPE, type Selection } from './selection';

type ScopeEntry = z.output<typeof scopeSchema>;

export interface Scope {
  name: string;
  title: string;
  /** Its repositories that the registry knows. */
  repos: string[];
  entry: ScopeEntry;
  /** Where it is defined: the descriptor, or a `scope.yaml` of its own. */
  yaml: YamlFile;
  keys: KeyPath;
  /** A second definition. It makes the scope unusable, because the two are never merged. */
  rival: Source | null;
  problems: Problem[];
}

interface ScopeInputs {
  descriptor: YamlFile;
  declared: Descriptor;
  repos: ReadonlyMap<string, unknown>;
  packsRoots: readonly string[];
  name: string | null;
  resolve(given: string): string;
}

type Definition = Pick<Scope, 'name' | 'entry' | 'yaml' | 'keys'>;

export function readScopes(
  inputs: ScopeInputs,
  warnings: Problem[],
): { scopes: Map<string, Scope>; problems: Problem[] } {
  const scopes = new Map<string, Scope>();
  const problems: Problem[] = [];
  for (const definition of definitions(inputs, warnings)) {
    const { name, entry, yaml, keys } = definition;
    const first = scopes.get(name);
    if (first) {
      first.rival = yaml.sourceOf(keys);
      problems.push(definedTwice(first, first.rival));
      continue;
    }
    const repos = [...new Set(entry.repos)].filter((repo) => inputs.repos.has(repo));
    const own = problemsOf(definition, inputs);
    scopes.set(name, { ...definition, title: entry.title ?? name, repos, rival: null, problems: own });
    problems.push(...own);
  }
  return { scopes, problems };
}

function definitions({ descriptor, declared, packsRoots, name }: ScopeInputs, warnings: Problem[]): Definition[] {
  const inline = keysInOrder(descriptor, ['scopes']).flatMap((scope) => {
    const entry = declared.scopes[scope];
    return entry ? [{ name: scope, entry, yaml: descriptor, keys: ['scopes', scope] }] : [];
  });
  const owners = name && name !== ALL ? [ALL, name] : [ALL];
  const layerDirs = owners.flatMap((owner) => packsRoots.map((root) => path.join(root, '_workspaces', owner)));
  const inOwnFiles = layerDirs.flatMap((dir) =>
    foldersIn(dir).flatMap((scope) => {
      const yaml = readYaml(path.join(dir, scope, 'scope.yaml'));
      if (!yaml.exists || scope === NO_SCOPE) return [];
      return [{ name: scope, entry: parseFile(yaml, scopeSchema, warnings), yaml, keys: [] }];
    }),
  );
  return [...inline, ...inOwnFiles];
}

function definedTwice(scope: Scope, rival: Source): Problem {
  const first = formatSource(scope.yaml.sourceOf(scope.keys));
  const message = `The scope "${scope.name}" is defined twice: here and at ${first}.`;
  return { message, next: 'Keep one definition.', source: rival };
}

function problemsOf({ name, entry, yaml, keys }: Definition, { repos, resolve }: ScopeInputs): Problem[] {
  const problems: Problem[] = [];
  const report = (below: KeyPath, message: string, next: string): void => {
    problems.push({ message: `The scope "${name}" ${message}.`, next, source: yaml.sourceOf([...keys, ...below]) });
  };
  if (entry.repos.length === 0) report([], 'has no repositories', `Run "deck scope add-repos ${name} REPO".`);
  entry.repos.forEach((repo, index) => {
    if (repos.has(repo)) return;
    report(['repos', index], `names the unknown repository "${repo}"`, suggestName(repo, repos.keys()));
  });
  for (const [key, items] of [
    ['lives_in', entry.lives_in],
    ['backlog', entry.backlog ?? []],
  ] as const) {
    items.forEach(({ file }, index) => {
      if (typeof file !== 'string' || isFile(resolve(file))) return;
      report([key, index], `names the file ${file}, which does not exist`, 'Create it, or correct the path.');
    });
  }
  return problems;
}

export function requireScope(scopes: ReadonlyMap<string, Scope>, name: string): Scope {
  const scope = scopes.get(name);
  if (!scope) throw unknownName('scope', name, scopes.keys());
  if (!scope.rival) return scope;
  const { message, next, source } = definedTwice(scope, scope.rival);
  throw new DeckError('conflict', message, next, source);
}

/** An undeclared scope is refused when it was asked for, and reported when it is only left over in the environment. */
export function activeScopeOf(
  env: Environment,
  selection: Selection | null,
  scopes: ReadonlyMap<string, Scope>,
  problems: Problem[],
  warnings: Problem[],
): Scope | null {
  const name = env.scope || env.vars.DECK_SCOPE || selection?.scope;
  if (!name || name === NO_SCOPE) return null;
  if (env.scope || scopes.has(name)) return requireScope(scopes, name);
  const problem = {
    message: `The active scope "${name}" is not declared, so no scope applies.`,
    next: env.vars.DECK_SCOPE ? 'Unset DECK_SCOPE, or declare the scope.' : 'Run "deck scope select none".',
  };
  problems.push(problem);
  warnings.push(problem);
  return null;
}
