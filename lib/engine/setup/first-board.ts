import path from 'node:path';
import { IN_COLLECTION } from '@/lib/engine/workspace/workspace';
import type { Environment } from '@/lib/system/environment';
import { type PlannedFile, planText } from '@/lib/system/file-plan';
import { editYaml } from '@/lib/system/yaml-edit';
import { type Draft, readDraft } from './draft';

const EMPTY = `# The team's tasks. "deck board new" adds one, and "deck board template" shows every key.
version: 1
tasks:
`;

/** Gives a new descriptor an empty board in its collection, unless it declares one. */
export function withBoard(
  env: Environment,
  draft: Draft,
  { collection, name }: { collection: string; name: string },
): { draft: Draft; files: PlannedFile[] } {
  if (draft.declared.backlog.length > 0) return { draft, files: [] };
  const [{ file }, board] = [draft.descriptor, `boards/${name}.yaml`];
  const text = editYaml(file, draft.text, [
    { append: ['backlog'], value: { type: 'tasks', file: IN_COLLECTION + board } },
  ]);
  return { draft: readDraft(env, draft.root, file, text), files: [planText(path.join(collection, board), EMPTY)] };
}
