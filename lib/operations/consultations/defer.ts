import * as z from 'zod';
import { addTaskWait } from '@/db/queries/tasks';
import { editTask } from '@/lib/engine/board/file-writes';
import { taskSchema } from '@/lib/engine/board/task';
import { shortLine } from '@/lib/engine/consultations/draft';
import { newBoardTask } from '@/lib/operations/board/new';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTask } from '@/lib/operations/shared/board';
import { fileOf, writeFlags } from '@/lib/operations/shared/board-writes';
import { Consultations } from '@/lib/operations/shared/consultations';
import { DeckError } from '@/lib/system/errors';
import { oneLine, unique } from '@/lib/system/words';
import { idInput, quotedQuestion } from './show';

const cut = (text: string, most: number): string => oneLine(text).slice(0, most).trim();

export const deferConsultation = defineOperation({
  name: 'ask.defer',
  summary: 'Make a deferrable question a small board task, which other work can wait for',
  roles: MAY.work,
  action: 'make a question a task',
  runs: 'records',
  input: z.object({
    id: idInput,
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
    const store = await Consultations.of(context);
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
      title: cut(`Answer: ${found.question}`, 255),
      body: found.context ?? undefined,
      acceptance: [cut(criterion, 1000)],
    };
    const { task } = await call(newBoardTask, context, { ...draft, ...where });
    await store.update(found, (before) => ({ ...before, deferred_to: task.id }));
    for (const other of waiting) {
      const file = fileOf(context, other);
      if (file) await editTask(file, other.id, ({ depends_on }) => ({ depends_on: [...depends_on, task.id] }));
      else addTaskWait(await context.records(), other.id, task.id);
    }
    return { id: found.id, task, needed_by: waiting.map((other) => other.id) };
  },
});
