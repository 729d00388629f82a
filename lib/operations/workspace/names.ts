import * as z from 'zod';
import { TaskFinder } from '@/lib/engine/board/finder';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readGates } from '@/lib/engine/packs/gates';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { ASK, ladderOf, readCatalog, requireToggle } from '@/lib/engine/packs/toggles';
import { valuesOf } from '@/lib/engine/toggles/values';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { collectProblem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';

const kindSchema = z.enum([
  ...(['repo', 'scope', 'layer', 'pack', 'gate', 'level', 'task'] as const),
  ...(['toggle', 'value', 'profile', 'stage', 'group'] as const),
]);
export type NameKind = z.infer<typeof kindSchema>;

const NAMES: Record<NameKind, (knowledge: Knowledge, toggle: string) => Iterable<string> | Promise<string[]>> = {
  repo: ({ workspace }) => workspace.repos.keys(),
  scope: ({ workspace }) => workspace.scopes.keys(),
  layer: ({ workspace }) => [
    ...['task', 'workspace'],
    ...[...workspace.scopes.keys()].map((name) => `scope:${name}`),
    ...[...workspace.repos.keys()].map((name) => `repo:${name}`),
  ],
  pack: (knowledge) => teamPacks(knowledge.part(readPacks).packs).map(({ name }) => name),
  gate: (knowledge) => knowledge.part(readGates).map(({ id }) => id),
  level: (knowledge) => ladderOf(knowledge.part(readCatalog)),
  task: knownTasks,
  toggle: (knowledge) => knowledge.part(readCatalog).toggles.keys(),
  value(knowledge, id) {
    const catalog = knowledge.part(readCatalog);
    const toggle = requireToggle(catalog, id);
    return [...(valuesOf(toggle, catalog, knowledge.workspace) ?? []), ...(toggle.askable === false ? [] : [ASK])];
  },
  profile: (knowledge) => knowledge.part(readCatalog).profiles.keys(),
  stage: (knowledge) => knowledge.part(readCatalog).stages,
  group: (knowledge) => knowledge.part(readCatalog).groups.keys(),
};

/** Those on a board as last read, and those that ran here. */
async function knownTasks(knowledge: Knowledge): Promise<string[]> {
  const [{ inspectRecords }, { freezeStates }] = await Promise.all([
    import('@/db/inspect'),
    import('@/db/queries/bundles'),
  ]);
  const ran = inspectRecords(knowledge.location.stateDir, 'ran_tasks', [], (db) => [...freezeStates(db).keys()]);
  return [
    ...(collectProblem([], () => new TaskFinder(knowledge).knownIds()) ?? []),
    ...(ran === 'unreadable' ? [] : ran),
  ];
}

export const listNames = defineOperation({
  name: 'workspace.names',
  summary: 'The names of one kind, for completion. It contacts nothing and writes nothing',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ kind: kindSchema, toggle: z.string().default('') }),
  output: z.array(z.string()),
  run: async ({ knowledge }, { kind, toggle }) => unique(await NAMES[kind](knowledge, toggle)),
});
