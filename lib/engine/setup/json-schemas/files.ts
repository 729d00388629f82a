import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { templateFile } from '@/lib/engine/setup/workspace-template';
import { choicesFile } from '@/lib/engine/toggles/choices';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { FILE_KINDS } from './kinds';

export const filesOfPack = (dir: string): string[] => [
  ...FILE_KINDS.flatMap(({ files }) => files.map((file) => path.join(dir, file))),
  templateFile(dir, 'workspace.yaml'),
  templateFile(dir, 'toggles.yaml'),
];

/** Every file of the workspace that could take a schema, whether it exists or not. */
export function filesOfWorkspace(knowledge: Knowledge): string[] {
  const { workspace } = knowledge;
  const { packs, dormant } = knowledge.part(readPacks);
  return [
    workspace.descriptor.file,
    workspace.machine.file,
    teamChoicesFile(workspace),
    choicesFile(workspace, { layer: 'workspace', name: null, team: false }),
    ...teamPacks([...packs, ...dormant]).flatMap(({ dir }) => filesOfPack(dir)),
  ];
}
