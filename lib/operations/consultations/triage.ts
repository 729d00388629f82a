import * as z from 'zod';
import { addTaskWait } from '@/db/queries/board';
import { editTask } from '@/lib/engine/board/edit-tasks-file';
import { taskSchema } from '@/lib/engine/board/task';
import { weightSchema } from '@/lib/engine/consultations/consultation';
import { shortLine } from '@/lib/engine/consultations/draft';
import { newBoardTask } from '@/lib/operations/board/new';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, rankOf } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import { boardFileOf, writeFlags } from '@/lib/operations/shared/board-writes';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { DeckError } from '@/lib/system/errors';
import { oneLine, unique } from '@/lib/system/words';
import { requireInFlight } from './blocking';
import { requireMayAnswer, requireMayUndo } from './permissions';
import { consultationDetail, consultationDetailSchema, consultationIdInput, quotedQuestion } from './show';

export const classifyConsultation = defineOperation({
  name: 'ask.classify',
  summary: 'Say whether an open question is blocking, a design choice or deferrable',
  roles: MAY.work,
  action: 'change how much a question weighs',
  runs: 'records',
  input: z.object({ id: consultationIdInput, weight: weightSchema }),
  output: consultationDetailSchema,
  api: { route: 'POST /questions/{id}/classify', about: 'As `deck ask classify`.', body: ['weight'] },
  form: true,
  audit: {
    intent: ({ id, weight }) => ({ subject: id, detail: { weight } }),
    outcome: ({ id, task, question }) => ({ id, task, question: question.slice(0, 200) }),
  },
  wording: {
    verb: ['classify', 'classified'],
    object: (act) => `${quotedQuestion(act)} as ${act.get('weight')}`,
    about: 'question',
  },
  async run(context, { id, weight }) {
    const store = await ConsultationStore.of(context);
    const found = store.require(id);
    // Or an agent could clear its own blocker.
    if (found.weight === 'blocking' && weight !== 'blocking') {
      await requireMayAnswer(context, found);
      const decisions = found.weighed ? [{ ...found.weighed, did: 'made this blocking' }] : [];
      requireMayUndo(context, await context.records(), decisions);
    }
    if (weight === 'blocking' && found.weight !== weight) await requireInFlight(context, found.task);
    const after = await store.update(found, (before) => {
      if (before.status !== 'open')
        throw new DeckError('conflict', 'It has its answer.', 'There is nothing to classify.');
      if (before.affects.length > 0 && weight !== 'blocking') {
        throw new DeckError(
          'refused',
          `Its answer changes ${before.affects.join(', ')}, so it is blocking.`,
          'Answer it, or delegate it.',
        );
      }
      if (before.carried_over && weight === 'design') {
        throw new DeckError(
          'refused',
          'A question left over from the intent is blocking or deferrable.',
          'Choose one of those.',
        );
      }
      const weighed = { by: context.actor.name, role: rankOf(context.actor) };
      // To repeat a lead's word does not make it one's own.
      return before.weight === weight && weighed.role !== 'lead' ? before : { ...before, weight, weighed };
    });
    return consultationDetail(after);
  },
});

const truncate = (text: string, most: number): string => oneLine(text).slice(0, most).trim();

export const deferConsultation = defineOperation({
  name: 'ask.defer',
  summary: 'Make a deferrable question a small board task, which other work can wait for',
  roles: MAY.work,
  action: 'make a question a task',
  runs: 'records',
  input: z.object({
    id: consultationIdInput,
    /** The answer that the task is to bring. Default: the decision, else the question. */
    expect: shortLine.optional(),
    /** The tasks that need the answer. */
    needed_by: z.array(taskInput).default([]),
    repos: z.array(z.string()).default([]),
    to: z.string().optional(),
    yes: writeFlags.yes,
  }),
  output: z.object({ id: z.string(), task: taskSchema, needed_by: z.array(z.string()) }),
  api: {
    route: 'POST /questions/{id}/defer',
    about: 'As `deck ask defer`.',
    body: ['expect', 'needed_by', 'repos', 'to', 'yes'],
  },
  audit: {
    intent: ({ id }) => ({ subject: id }),
    outcome: ({ id, task, needed_by }) => ({ id, task: task.id, needed_by }),
  },
  wording: {
    verb: ['defer', 'deferred'],
    object: (act) => `${quotedQuestion(act)} to ${act.task ?? 'the board'}`,
    about: 'question',
  },
  async run(context, { id, expect, needed_by, ...where }) {
    const store = await ConsultationStore.of(context);
    const found = store.require(id);
    if (found.deferred_to)
      throw new DeckError(
        'conflict',
        `It is on the board already, as ${found.deferred_to}.`,
        'List that task under "depends_on" of the work that needs it.',
      );
    if (found.status !== 'open' || found.weight !== 'deferrable') {
      throw new DeckError(
        'refused',
        'Only an open, deferrable question becomes a task.',
        `If the work can go on without it, run "deck ask classify ${found.id} deferrable".`,
      );
    }
    const waiting = [];
    for (const each of unique(needed_by)) waiting.push(await requireTask(context, each, 'live'));
    const criterion = `The consultation ${found.id} records the answer: ${expect ?? found.decision ?? found.question}`;
    const draft = {
      title: truncate(`Answer: ${found.question}`, 255),
      body: found.context ?? undefined,
      acceptance: [truncate(criterion, 1000)],
    };
    const { task } = await call(newBoardTask, context, { ...draft, ...where });
    await store.update(found, (before) => ({ ...before, deferred_to: task.id }));
    for (const other of waiting) {
      const file = boardFileOf(context, other);
      if (file) await editTask(file, other.id, ({ depends_on }) => ({ depends_on: [...depends_on, task.id] }));
      else addTaskWait(await context.records(), other.id, task.id);
    }
    return { id: found.id, task, needed_by: waiting.map((other) => other.id) };
  },
});
