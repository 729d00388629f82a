import { planEdge } from '@/lib/engine/graph/edge-edit';
import { declaredLinks } from '@/lib/engine/graph/edges';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readGates, sourceOf } from '@/lib/engine/packs/gates';
import { registryEdits } from '@/lib/engine/setup/import/registry';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdited, planEdits } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { listOf } from '@/lib/system/words';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';
import type { Candidate } from './candidates';
import { ownGates } from './own-gates';

/** Makes the ticked repositories the registry. One that leaves takes its edges along, and its place in the gates. */
export function planRegistry(knowledge: Knowledge, ticked: readonly Candidate[]): PlannedFile[] {
  const { workspace } = knowledge;
  const { descriptor, repos } = workspace;
  const { file } = descriptor;
  const leaving = [...repos.keys()].filter((name) => !ticked.some((each) => each.name === name));
  const added = registryEdits(
    descriptor,
    ticked.filter(({ name }) => !repos.has(name)),
  );
  let text = editYaml(file, readText(file) ?? '', added);
  if (leaving.length === 0) return [planEdited(file, text)];

  const gates = planGates(knowledge, leaving);
  text = editYaml(
    file,
    text,
    leaving.map((name) => ({ remove: ['repos', name] })),
  );
  for (const link of declaredLinks(workspace).filter(
    ({ from, to }) => leaving.includes(to) && !leaving.includes(from),
  )) {
    const plan = planEdge(file, text, { ...link, action: 'remove', replace: false });
    if ('error' in plan) throw plan.error;
    text = plan.text;
  }
  return [planEdited(file, text), ...gates];
}

function planGates(knowledge: Knowledge, leaving: readonly string[]): PlannedFile[] {
  const named = (names: readonly string[] = []): string[] => names.filter((name) => leaving.includes(name));
  const own = ownGates(knowledge).filter(({ entry }) => named(entry.only_repos).length > 0);
  const users = [
    ...[...knowledge.workspace.scopes.values()].map(({ name, repos, yaml, keys }) => ({
      ...{ what: `The scope ${name}`, names: named(repos), source: yaml.sourceOf(keys) },
    })),
    ...knowledge
      .part(readGates)
      .filter((gate) => !own.some(({ id }) => id === gate.id))
      .map((gate) => ({ what: `The gate ${gate.id}`, names: named(gate.entry.only_repos), source: sourceOf(gate) })),
  ];
  const user = users.find(({ names }) => names.length > 0);
  if (user)
    throw new DeckError(
      'refused',
      `${user.what} names ${listOf(user.names)}.`,
      'Take that out there first.',
      user.source,
    );
  // Last first, so that each index still holds. A gate with an empty list would cover every repository.
  const edits = own.toReversed().map(({ keys, entry }): YamlEdit => {
    const left = entry.only_repos?.filter((name) => !leaving.includes(name)) ?? [];
    return left.length > 0 ? { set: [...keys, 'only_repos'], value: left } : { remove: keys };
  });
  return own[0] ? [planEdits(own[0].file, edits)] : [];
}
