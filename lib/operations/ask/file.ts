import { call } from '@/lib/operations/call';
import { withoutTeam } from '@/lib/operations/context';
import { defineOperation } from '@/lib/operations/operation';
import { post } from '@/lib/operations/team/outbox';
import { isUnreachable } from '@/lib/services/team/client';
import { askQuestion } from './new';

export const fileQuestion = defineOperation({
  name: 'ask.file',
  summary: 'Ask a question. While the team server cannot be reached it is kept here, and sent later',
  roles: askQuestion.roles,
  runs: 'checkout',
  input: askQuestion.input,
  output: askQuestion.output,
  async run(context, draft) {
    const [team, question] = [context.team(), { ...draft, asked_at: new Date().toISOString() }];
    try {
      return await call(askQuestion, context, question);
    } catch (error) {
      if (!team || !isUnreachable(error)) throw error;
      const kept = await call(askQuestion, withoutTeam(context), question);
      // `again`, or the server might answer with another's question, and the id that was printed would name nothing.
      const parcel = {
        subject: `the question ${kept.id}`,
        operation: askQuestion.name,
        input: { ...question, again: true, asked_at: kept.asked_at },
      };
      await post(context, team, parcel);
      return kept;
    }
  },
});
