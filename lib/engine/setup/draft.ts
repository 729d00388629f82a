import { type Imported, matchUnits, type Registry, registryEdits } from '@/lib/engine/setup/import/registry';
import type { FoundUnit } from '@/lib/engine/setup/import/unit';
import { type Descriptor, descriptorSchema } from '@/lib/engine/workspace/schema';
import { readRepos } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath } from '@/lib/system/environment';
import { editYaml } from '@/lib/system/yaml-edit';
import { parseYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

/** A descriptor that is not on disk yet, read as it will be. */
export interface Draft extends Registry {
  text: string;
  declared: Descriptor;
}

/** `file` is where the text came from, so that a fault in it is named there. */
export function readDraft(env: Environment, root: string, file: string, text: string): Draft {
  const descriptor = parseYaml(file, text);
  const declared = parseFile(descriptor, descriptorSchema, []);
  const repos = readRepos(descriptor, declared, (given) => resolvePath(env, root, given));
  return { root, text, descriptor, declared, repos };
}

export function withEntries(env: Environment, draft: Draft, entries: readonly Imported[]): Draft {
  const { file } = draft.descriptor;
  return readDraft(env, draft.root, file, editYaml(file, draft.text, registryEdits(draft.descriptor, entries)));
}

export const withUnits = (env: Environment, draft: Draft, units: readonly FoundUnit[]): Draft =>
  withEntries(env, draft, matchUnits(draft, units));
