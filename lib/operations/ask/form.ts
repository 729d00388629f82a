import * as z from 'zod';
import { courseSchema } from '@/lib/engine/consultations/stages';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { ladderOf, readCatalog } from '@/lib/engine/toggles/catalog';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { mayAnswer } from './authority';
import { detailSchema, idInput, inDetail } from './show';
import { Consultations } from './store';

const askedSchema = detailSchema.extend({ may_answer: z.boolean() });
export type AskedEntry = z.infer<typeof askedSchema>;

export const showAsked = defineOperation({
  name: 'ask.form',
  summary: "A round's questions or one consultation, and which of them the caller may answer",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ id: idInput }),
  output: z.array(askedSchema),
  async run(context, { id }) {
    const entries = (await Consultations.of(context)).requireSome(id);
    return Promise.all(
      entries.map(async (entry) => ({ ...inDetail(entry), may_answer: await mayAnswer(context, entry) })),
    );
  },
});

export const showStages = defineOperation({
  name: 'ask.stages',
  summary: "A task's summaries, and whether the caller may judge them",
  roles: MAY.read,
  runs: 'records',
  input: z.object({ task: taskInput }),
  output: courseSchema.extend({ may_judge: z.boolean(), problems: z.array(problemSchema) }),
  async run(context, { task }) {
    const store = await Consultations.of(context);
    return { ...store.course(task), may_judge: await mayAnswer(context, { task }), problems: store.problems };
  },
});

const names = z.array(z.string());

export const listFoldChoices = defineOperation({
  name: 'ask.fold_choices',
  summary: 'The packs, toggle groups and levels that a fold can name',
  roles: MAY.read,
  runs: 'records',
  input: z.object({}),
  output: z.object({ packs: names, groups: names, levels: names }),
  run({ knowledge }) {
    const catalog = knowledge.part(readCatalog);
    const packs = unique(teamPacks(knowledge.part(readPacks).packs).map(({ name }) => name));
    return { packs, groups: [...catalog.groups.keys()], levels: [...ladderOf(catalog)] };
  },
});
