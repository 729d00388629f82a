import path from 'node:path';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import { findRoot, locate, locateAt, namedWorkspaces } from './location';
import { mountManifests } from './mounts';
import { requireScope } from './scopes';
import { ALL, NO_SCOPE, namedStateDir, parseSelection, readSelection, type Selection } from './selection';
import { loadWorkspace } from './workspace';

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
