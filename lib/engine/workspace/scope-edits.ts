import path from 'node:path';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import { listOf, unique } from '@/lib/system/words';
import type { YamlEdit } from '@/lib/system/yaml-edit';
import { type KeyPath, valueAt, type YamlFile } from '@/lib/system/yaml-read';
import { findRoot, locate, locateAt, namedWorkspaces } from './location';
import { mountManifests } from './mounted-files';
import { requireScope } from './scopes';
import { ALL, NO_SCOPE, namedStateDir, parseSelection, readSelection, type Selection } from './selection';
import { loadWorkspace, requireDescriptor, requireRepo, type Workspace } from './workspace';

/** Words that `deck scope` reads as something other than a name. */
const RESERVED = [NO_SCOPE, 'none', 'new', 'add-repos', 'select'];

interface ScopeAddition {
  repos: readonly string[];
  title?: string | undefined;
}

/** Where a scope is defined, or would be. Refuses what cannot be added to it. */
export function locateScope(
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

/** The selection that a name stands for, checked against the workspace that it would select. */
export function planSelection(env: Environment, name: string, force: boolean): Selection {
  const current = readSelection(env);
  const asked = name === 'none' || name === '-' ? { workspace: ALL, scope: NO_SCOPE } : parseSelection(name);
  // The first half also says where the state is, so a bare scope must not give up the selected workspace.
  const selection = {
    workspace: asked.workspace === ALL ? (current?.workspace ?? ALL) : asked.workspace,
    scope: asked.scope,
  };
  const named = namedWorkspaces(env);
  const namedRoot = asked.workspace === ALL ? undefined : named.get(asked.workspace);

  const stateDirs = namedRoot ? [namedStateDir(env, asked.workspace)] : [];
  if (current) stateDirs.push(namedStateDir(env, current.workspace));
  const local = findRoot(env, null);
  if (local) stateDirs.push(path.join(local.root, '.deck'));
  if (!force) refuseWhileMounted(stateDirs);
  if (asked.workspace === ALL && asked.scope === NO_SCOPE) return selection;

  const here = namedRoot ? { root: namedRoot, source: 'the selection' } : locate(env);
  const isElsewhere = asked.workspace === ALL && locateAt(env, here, selection).selection === null;
  const chosen = isElsewhere ? asked : selection;
  const workspace = loadWorkspace({ ...env, scope: NO_SCOPE }, locateAt(env, here, chosen), []);
  const known = [...named.keys(), ...(workspace.name ? [workspace.name] : [])];
  if (
    asked.workspace !== ALL &&
    !known.includes(asked.workspace) &&
    workspace.stateDir !== namedStateDir(env, asked.workspace)
  ) {
    throw unknownName('workspace', asked.workspace, known);
  }
  if (chosen.scope !== NO_SCOPE) requireScope(workspace.scopes, chosen.scope);
  return chosen;
}

function refuseWhileMounted(stateDirs: readonly string[]): void {
  const manifests = [...new Set(stateDirs)].flatMap(mountManifests);
  const [file] = manifests;
  if (!file) return;
  const tasks = listOf(manifests.map((manifest) => path.basename(manifest, '.json')));
  const message = `Files are mounted for ${tasks}, and they came from the packs of the present scope.`;
  throw new DeckError('refused', message, 'Unmount them first, or add --force.', { file });
}
