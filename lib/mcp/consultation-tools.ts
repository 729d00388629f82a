import * as z from 'zod';
import { questionDraftSchema } from '@/lib/engine/consultations/draft';
import { roundFileSchema } from '@/lib/engine/consultations/rounds';
import { call } from '@/lib/operations/call';
import { recordTaskCommits } from '@/lib/operations/consultations/blocking';
import { fileQuestion } from '@/lib/operations/consultations/new';
import { decideConsultation } from '@/lib/operations/consultations/reply';
import { searchSettled, waitForAnswer } from '@/lib/operations/consultations/show';
import { askRound } from '@/lib/operations/consultations/stages';
import { renderAsked, renderEntries, renderMatches, renderRound, renderUpdate } from '@/lib/text/consultations';
import { defineTool, pick, type Tool, task } from './tool';

/** Clients and proxies give up on a request after a minute. */
const LONGEST_WAIT_SECONDS = 50;

export const CONSULTATION_TOOLS: readonly Tool[] = [
  defineTool({
    name: 'ask_search',
    description: 'Look through earlier answers, decided toggles, rules and written decisions. Do this before asking.',
    effect: 'reads',
    input: z.strictObject({ ...pick(searchSettled, { query: 'A few words.' }), task: task.optional() }),
    run: async (context, input) => renderMatches(await call(searchSettled, context, input)),
  }),
  defineTool({
    name: 'ask',
    description:
      'Write down one question for a person, then go on with what does not depend on it. A blocking one holds the merge until it is answered. You cannot answer it.',
    effect: 'writes',
    input: z.strictObject({ task, ...questionDraftSchema.shape }),
    run: async (context, input) => renderAsked(await call(fileQuestion, context, input)),
  }),
  defineTool({
    name: 'ask_round',
    description:
      "File one to four questions on one theme, to settle a task's intent or spec. Rounds are limited, and a person must then approve the stage before you implement.",
    effect: 'writes',
    input: z.strictObject({ ...roundFileSchema.shape, task }),
    async run(context, input) {
      const filed = await call(askRound, context, input);
      await recordTaskCommits(context, filed.task);
      return renderRound(filed);
    },
  }),
  defineTool({
    name: 'ask_wait',
    description: 'How a question or a round stands, with the answers so far. It can wait a while for a person.',
    effect: 'reads',
    input: z.strictObject({
      ...pick(waitForAnswer, { id: 'The id of a question or a round.' }),
      timeout: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(0).describe('Seconds to wait.'),
    }),
    async run(context, input) {
      const { answered, questions } = await call(waitForAnswer, context, input);
      return [answered ? 'Answered.' : 'Still open.', ...renderEntries(questions)];
    },
  }),
  defineTool({
    name: 'ask_decide',
    description:
      'Record your decision on a question that a person delegated to you, or what you did about their veto. Refused for any other question.',
    effect: 'writes',
    input: z.strictObject(pick(decideConsultation, { id: "The question's id.", text: 'The decision.' })),
    run: async (context, input) => renderUpdate(await call(decideConsultation, context, input)),
  }),
];
