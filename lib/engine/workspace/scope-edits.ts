import { DeckError } from '@/lib/system/errors';
import { unique } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { type KeyPath, valueAt, type YamlFile } from '@/lib/system/yaml-read';
import { requireScope } from './scopes';
import { NO_SCOPE } from './selection';
import { requireDescriptor, requireRepo, type Workspace } from './workspace';

/** Words that `deck scope` reads as something other than a name. */
const RESERVED = [NO_SCOPE, 'none', 'new', 'add-repos', 'select'];

export interface ScopeAddition {
  repos: readonly string[];
  title?: string | undefined;
}

/** Where a scope is defined, or would be. Refuses what cannot be added to it. */
export function scopePlace(
  workspace: Workspace,
  name: string,
  { repos }: ScopeAddition,
): { file: string; keys: KeyPath } {
  requireDescriptor(workspace);
  for (const repo of repos) requireRepo(workspace, repo);
  if (workspace.scopes.has(name)) {
    const { yaml, keys } = requireScope(workspace.scopes, name);
    return { file: yaml.file, keys };
  }
  if (RESERVED.includes(name)) {
    throw new DeckError(
      'invalid_input',
      `"${name}" has a meaning of its own, and cannot name a scope.`,
      'Choose another name.',
    );
  }
  return { file: workspace.descriptor.file, keys: ['scopes', name] };
}

export function scopeEdits(yaml: YamlFile, keys: KeyPath, { repos, title }: ScopeAddition): YamlEdit[] {
  if (valueAt(yaml.text, keys) === undefined) return [{ set: keys, value: { title, repos: unique(repos) } }];
  const present = [valueAt(yaml.text, [...keys, 'repos'])].flat();
  return [
    ...(title === undefined ? [] : [{ set: [...keys, 'title'], value: title }]),
    ...unique(repos).flatMap((repo) => (present.includes(repo) ? [] : [{ append: [...keys, 'repos'], value: repo }])),
  ];
}
