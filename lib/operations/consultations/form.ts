import * as z from 'zod';
import { stageEventsOf } from '@/db/queries/consultations';
import { undoneByVerdict } from '@/lib/engine/consultations/overruled';
import { courseSchema } from '@/lib/engine/consultations/stages';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { Consultations } from '@/lib/operations/shared/consultations';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { leadsRuling, mayAnswer, routeRulings, rulingsOn } from './authority';
import { detailSchema, idInput, inDetail } from './show';

const askedSchema = detailSchema.extend({
  may_answer: z.boolean(),
  /** The lead's word that keeps the caller from it. */
  ruled: z.string().nullable(),
});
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
    const db = await context.records();
    return Promise.all(
      entries.map(async (entry) => {
        const isTheirs = await mayAnswer(context, entry);
        const ruled = isTheirs ? leadsRuling(context, db, rulingsOn(db, entry, 'answer')) : null;
        return { ...inDetail(entry), may_answer: isTheirs && !ruled, ruled };
      }),
    );
  },
});

export const showStages = defineOperation({
  name: 'ask.stages',
  summary: "A task's summaries, and whether the caller may judge them",
  roles: MAY.read,
  runs: 'records',
  needsTask: ({ task }) => task,
  input: z.object({ task: taskInput }),
  output: courseSchema.extend({
    may_judge: z.boolean(),
    may_route: z.boolean(),
    /** For each stage, the lead's word that keeps the caller from an approval, and from a change or a stop. */
    ruled: z.array(z.object({ approve: z.string().nullable(), object: z.string().nullable() })),
    problems: z.array(problemSchema),
  }),
  async run(context, { task }) {
    const [db, store] = [await context.records(), await Consultations.of(context)];
    const [course, may_judge] = [store.course(task), await mayAnswer(context, { task })];
    const ruled = course.summaries.map(({ stage }) => ({
      approve: leadsRuling(context, db, undoneByVerdict(course, stage, 'approve')),
      object: leadsRuling(context, db, undoneByVerdict(course, stage, 'stop')),
    }));
    const may_route = may_judge && !leadsRuling(context, db, routeRulings(stageEventsOf(db, task)));
    return { ...course, may_judge, may_route, ruled, problems: store.problems };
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
