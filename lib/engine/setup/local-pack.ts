import path from 'node:path';
import { globSync } from 'tinyglobby';
import { teamChoicesFile, type Workspace } from '@/lib/engine/workspace/workspace';
import { type PlannedFile, planText } from '@/lib/system/file-plan';
import { isFile, readText } from '@/lib/system/files';
import { editYaml } from '@/lib/system/yaml-edit';

/** Where a workspace without a collection keeps its gates. */
export const localPackDir = ({ descriptor }: Workspace): string => path.join(path.dirname(descriptor.file), 'pack');

/** A descriptor that moves into a collection takes that pack and its choices along into `dir`: no other machine has them. */
export function withoutLocalPack(
  workspace: Workspace,
  text: string,
  dir: string,
): { text: string; files: PlannedFile[] } {
  const local = localPackDir(workspace);
  const index = workspace.declared.packs.findIndex((given) => workspace.resolve(given) === local);
  if (index < 0) return { text, files: [] };
  const names = globSync('**', { cwd: local, dot: true, ignore: ['.schemas/**'] });
  const pairs = [
    ...names.map((name) => [path.join(local, name), name] as const),
    [teamChoicesFile(workspace), 'choices.yaml'] as const,
  ];
  return {
    text: editYaml(workspace.descriptor.file, text, [{ remove: ['packs', index] }]),
    files: pairs.flatMap(([file, name]) => (isFile(file) ? planText(path.join(dir, name), readText(file) ?? '') : [])),
  };
}
