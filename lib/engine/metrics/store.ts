import type { Knowledge } from '@/lib/engine/knowledge';
import type { RunStart } from '@/lib/engine/runs/records';
import { type Setting, Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { databaseFile } from '@/lib/engine/workspace/records-dir';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import type { Problem } from '@/lib/system/problems';

export const STORE_TOGGLE = 'metrics_store';

/** Where samples are kept. `where` is null when nothing is, by choice or with a `refusal`. */
export interface Store {
  name: string;
  where: string | null;
  refusal: Problem | null;
}

export const sharedDir = ({ declared, resolve }: Workspace): string | null =>
  declared.metrics_dir ? resolve(declared.metrics_dir) : null;

export function storeOf(workspace: Workspace, setting: Setting | null | undefined): Store {
  const name = setting?.value ?? 'workspace';
  if (name === 'off') return { name, where: null, refusal: null };
  if (name === 'workspace') return { name, where: databaseFile(workspace.stateDir), refusal: null };
  const where = name === 'shared' ? sharedDir(workspace) : null;
  if (where) return { name, where, refusal: null };
  const refusal =
    name === 'shared'
      ? {
          message: 'No metric history is kept: metrics_store is shared, and the descriptor has no metrics_dir.',
          next: 'Add "metrics_dir: FOLDER" to it, or run "deck toggle set metrics_store workspace".',
          source: { file: workspace.descriptor.file },
        }
      : {
          message: `No metric history is kept: metrics_store is "${name}", from ${setting?.source}.`,
          next: 'Set it to workspace, shared or off.',
          source: setting?.at ?? undefined,
        };
  return { name, where: null, refusal };
}

/** The caller's store. It is one for all repositories, because their series are read side by side. */
export const currentStore = (knowledge: Knowledge): Store =>
  storeOf(knowledge.workspace, new Toggles(knowledge, toggleContextOf(knowledge)).find(STORE_TOGGLE, null));

/** The store that was in force when a run began. */
export const storeOfRun = (workspace: Workspace, { toggles }: Pick<RunStart, 'toggles'>): Store =>
  storeOf(
    workspace,
    toggles.find(({ id, repo }) => id === STORE_TOGGLE && repo === null),
  );
