import * as z from 'zod';
import { isWritable, problemOf } from '@/lib/engine/board/reading';
import { activeSources } from '@/lib/engine/board/sources';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { nameOnTracker } from '@/lib/operations/shared/tracker-logins';
import { openTracker } from '@/lib/services/trackers';
import { problemSchema } from '@/lib/system/problems';

const text = z.string().nullable();

export const whoamiOnBoard = defineOperation({
  name: 'board.whoami',
  summary: 'Who you are on each source, and where its token comes from. Never the token',
  roles: MAY.work,
  action: 'look up its account on the trackers',
  runs: 'records',
  input: noInput,
  output: z.object({
    sources: z.array(
      z.object({
        type: z.string(),
        label: z.string(),
        writable: z.boolean(),
        account: text,
        token_origin: text,
        problem: problemSchema.nullable(),
      }),
    ),
  }),
  api: { route: 'GET /board/whoami', about: "As `deck board whoami`, for the server's tokens." },
  async run(context) {
    const { knowledge, env, actor } = context;
    const sources = knowledge.part(activeSources).map(async (source) => {
      const nobody = {
        type: source.type,
        label: source.label,
        writable: isWritable(source),
        account: null,
        token_origin: null,
        problem: null,
      };
      if (source.reader === 'broken') return { ...nobody, problem: source.problem };
      if (source.reader !== 'tracker') return { ...nobody, account: nobody.writable ? actor.name : null };
      try {
        const { account, tokenOrigin } = await (await openTracker(source.config, env)).whoami();
        const name = nameOnTracker(context, await context.records(), source.config.type);
        return { ...nobody, account: name ?? account?.name ?? null, token_origin: tokenOrigin };
      } catch (error) {
        return { ...nobody, problem: problemOf(error) };
      }
    });
    return { sources: await Promise.all(sources) };
  },
});
