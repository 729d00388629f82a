import { NO_SESSION } from '@/lib/engine/change/naming';
import { call } from '@/lib/operations/call';
import { withoutTeam } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { currentTask } from '@/lib/operations/task-id';
import { post } from '@/lib/operations/team/outbox';
import { isUnreachable } from '@/lib/services/team/client';
import { askQuestion } from './new';

export const fileQuestion = defineOperation({
  name: 'ask.file',
  summary: 'Ask a question. While the team server cannot be reached it is kept here, and sent later',
  roles: askQuestion.roles,
  runs: 'checkout',
  input: askQuestion.input.omit({ late: true }),
  output: askQuestion.output,
  async run(context, draft) {
    const isBlocking = draft.weight === 'blocking' || draft.affects.length > 0;
    const current = isBlocking && draft.task === undefined ? await currentTask(context) : NO_SESSION;
    // Every terminal shares that session, so it is no sign of which work has to wait.
    const task = current === NO_SESSION ? draft.task : current;
    const [team, question] = [context.team(), { ...draft, task, asked_at: new Date().toISOString() }];
    try {
      return await call(askQuestion, context, question);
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
      return kept;
    }
  },
});
