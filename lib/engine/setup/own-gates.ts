import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Gate, readGates } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { oneLine } from '@/lib/system/words';
import { type KeyPath, readYaml, valueAt } from '@/lib/system/yaml-read';

/** The file into which the guided set-up writes gates. Null where the workspace has no pack of its own. */
export function ownGatesFile(knowledge: Knowledge): string | null {
  const shared = knowledge.part(readPacks).packs.filter(({ kind, scope }) => kind === 'layer' && scope === null);
  const pack = shared.find(({ dir }) => dir === path.dirname(knowledge.workspace.descriptor.file)) ?? shared.at(-1);
  return pack ? configFile(pack.dir, 'gates') : null;
}

export interface OwnGate extends Gate {
  file: string;
  keys: KeyPath;
}

/** The gates that the set-up can change: a command for each repository, declared in that file alone. */
export function ownGates(knowledge: Knowledge): OwnGate[] {
  const file = ownGatesFile(knowledge);
  if (!file) return [];
  const ids = [valueAt(readYaml(file).text, ['gates'])].flat().map((entry) => valueAt(entry, ['id']));
  const all = knowledge.part(readGates);
  return all
    .filter((gate) => all.every((other) => other === gate || other.id !== gate.id))
    .filter(({ entry, origins }) => entry.per_repo && origins.every(({ source }) => source.file === file))
    .map((gate) => ({ ...gate, file, keys: ['gates', ids.indexOf(gate.id)] }));
}

export const titleFor = (command: string): string => oneLine(command).slice(0, 60);

const stemOf = (command: string): string =>
  /\b(test|lint|typecheck|build|check)\b/.exec(command)?.[0] ?? /[a-z][\w-]*/.exec(command)?.[0] ?? 'check';

export function idFor(command: string, taken: readonly string[]): string {
  const stem = stemOf(command);
  let id = stem;
  for (let count = 2; taken.includes(id); count++) id = `${stem}-${count}`;
  return id;
}

/** The id and title after a new command. Those that a person chose stay. */
export function renamed(
  { id, entry }: Gate,
  command: string,
  taken: readonly string[],
): { id: string; title?: string } {
  const before = entry.per_repo ?? '';
  if (entry.title !== titleFor(before)) return { id };
  const follows = id.replace(/-\d+$/, '') === stemOf(before) && stemOf(command) !== stemOf(before);
  return { id: follows ? idFor(command, taken) : id, title: titleFor(command) };
}
