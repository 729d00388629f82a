import { isDeepStrictEqual } from 'node:util';
import { builtInTemplate } from '@/lib/engine/setup/templates';
import { collectProblem } from '@/lib/system/problems';
import { parseYaml, valueAt } from '@/lib/system/yaml-read';
import { renderBlock } from '@/lib/system/yaml-render';
import type { Draft } from './draft';
import type { FoundGate } from './gates';

const gatesIn = (file: string, text: string): unknown[] =>
  [valueAt(parseYaml(file, text).text, ['gates']) ?? []].flat();

/** Writes the gates into a pack's file, each before the declared ones that need it. */
export function writeGates(draft: Draft, file: string, gates: readonly FoundGate[]): void {
  const starter = builtInTemplate('pack', 'config', 'gates.yaml');
  const unitCount = draft.knowledge.workspace.repos.size;
  for (const { item, suggestion, before } of gates) {
    const text = draft.textOf(file) ?? starter;
    const ids = gatesIn(file, text).map((entry) => valueAt(entry, ['id']));
    if (item.exists) {
      const keys = ['gates', ids.indexOf(item.gate), 'only_repos'];
      draft.edit(
        file,
        item.repos.map((value) => ({ append: keys, value })),
      );
      continue;
    }
    const { title, from_level, command, inputs, outputs } = suggestion;
    const only_repos = item.once && item.repos.length === unitCount ? undefined : item.repos;
    const value = {
      id: item.gate,
      title,
      from_level,
      [item.once ? 'once' : 'per_repo']: command,
      only_repos,
      inputs,
      outputs,
    };
    const next = ids.findIndex((id) => before.includes(String(id)));
    const inserted = next < 0 ? null : withGateBefore(file, text, next, value);
    if (inserted === null) draft.edit(file, [{ append: ['gates'], value }], starter);
    else draft.write(file, inserted);
  }
}

/** The gate goes above the comments of the next one. Null where the list is not written with one "-" for each gate. */
function withGateBefore(file: string, text: string, index: number, gate: object): string | null {
  const lines = text.split(/(?<=\n)/);
  let at = (parseYaml(file, text).sourceOf(['gates', index]).line ?? 1) - 1;
  const indent = /^( *)- /.exec(lines[at] ?? '')?.[1];
  if (indent === undefined) return null;
  while (lines[at - 1]?.startsWith(`${indent}#`)) at--;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const edited = lines.toSpliced(at, 0, ...renderBlock([gate]).map((line) => indent + line + newline)).join('');
  const others = collectProblem([], () => gatesIn(file, edited).toSpliced(index, 1));
  return isDeepStrictEqual(others, gatesIn(file, text)) ? edited : null;
}
