import type { Shown } from '@/lib/engine/consultations/consultation';
import { call } from '@/lib/operations/call';
import { withoutTeam } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { post } from '@/lib/operations/team/outbox';
import { isUnreachable } from '@/lib/services/team/client';
import { noteWork, taskToBlock } from './blocking';
import { askQuestion } from './new';

export const fileQuestion = defineOperation({
  name: 'ask.file',
  summary: 'Ask a question. While the team server cannot be reached it is kept here, and sent later',
  roles: askQuestion.roles,
  action: 'ask a question',
  runs: 'checkout',
  input: askQuestion.input.omit({ late: true }),
  output: askQuestion.output,
  async run(context, draft) {
    const isBlocking = draft.weight === 'blocking' || draft.affects.length > 0;
    const task = draft.task ?? (isBlocking ? await taskToBlock(context) : undefined);
    const [team, question] = [context.team(), { ...draft, task, asked_at: new Date().toISOString() }];
    const noted = async <Filed extends Shown>(filed: Filed): Promise<Filed> => {
      if (isBlocking && filed.task !== null) await noteWork(context, filed.task);
      return filed;
    };
    try {
      return await noted(await call(askQuestion, context, question));
    } catch (error) {
      if (!team || !isUnreachable(error)) throw error;
      const kept = await call(askQuestion, withoutTeam(context), question);
      // `again`, or the server might answer with another's question, and the id that was printed would name nothing.
      const parcel = {
        subject: `the question ${kept.id}`,
        operation: askQuestion.name,
        input: { ...question, again: true, late: true, asked_at: kept.asked_at },
      };
      await post(context, team, parcel);
      return noted(kept);
    }
  },
});
