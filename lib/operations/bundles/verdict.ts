import { quote } from 'shlex';
import * as z from 'zod';
import { VERDICT_WORDS } from '@/lib/engine/bundles/words';
import { verdictSchema } from '@/lib/engine/verdict/schema';
import { call } from '@/lib/operations/call';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { showBundle } from './show';

export const showVerdict = defineOperation({
  name: 'bundles.verdict',
  summary: "A task's verdict alone, for a pipeline",
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({
    task: taskInput,
    require: z.literal('ready').optional(),
    head: z
      .string()
      .regex(/^[0-9a-f]{7,64}$/i, "give a commit's hash, or at least 7 of its digits")
      .optional()
      .describe('A commit. The call is refused unless the verdict is about it.'),
  }),
  output: verdictSchema.extend({ task: z.string() }),
  api: {
    route: 'GET /bundles/{task}/verdict',
    about: 'With `require=ready`, any other verdict is a `409`, which fails `curl -f`.',
    query: ['require', 'head'],
  },
  async run(context, { task, require: required, head }) {
    const { verdict } = await call(showBundle, context, { task });
    if (head && !verdict.heads.some((known) => known.head.startsWith(head.toLowerCase()))) {
      const known = listOf(verdict.heads.map(({ repo, head: sha }) => `${sha.slice(0, 7)} of ${repo}`)) || 'no commit';
      const next = 'Run the gates on that commit, and send the evidence.';
      throw new DeckError('refused', `The verdict of ${task} is not about ${head}, but about ${known}.`, next);
    }
    if (required && !verdict.ready) {
      const next = `"deck bundle --task ${quote(task)}" lists what blocks it.`;
      throw new DeckError('refused', `${task} is ${VERDICT_WORDS[verdict.state]}. ${verdict.headline}`, next);
    }
    return { task, ...verdict };
  },
});
