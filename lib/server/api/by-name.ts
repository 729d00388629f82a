import * as z from 'zod';
import { callUnchecked } from '@/lib/operations/call';
import { recordsOperation } from '@/lib/operations/catalog';
import { createContext } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { asAgent, MAY } from '@/lib/operations/roles';
import { runtime } from '@/lib/server/runtime';
import { replySchema } from '@/lib/services/team/client';
import { parseInput } from '@/lib/system/input';
import { authenticate } from './authenticate';
import { bodyLimitOf } from './body-limits';
import { jsonBody } from './request-input';
import { json } from './route';
import { described } from './spec';

export const requestSchema = z.object({
  name: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  scope: z.string().optional(),
  session: z.string().max(200).optional(),
  claimant: z.string().max(200).optional().describe('Tells apart the agents that share a session. Default: `session`.'),
  task_at_hand: taskInput.optional().describe("A task on no board that the caller's branches or commits name."),
  as_agent: z.boolean().optional().describe("Lowers a person's token to the role `agent` for this call."),
});

const spec = {
  summary: 'Call an operation by its name, as the CLI does',
  about:
    'It takes any operation that runs where the records are, such as `board.claim`, under the roles of that operation. The body has at most 1 MiB, unless the operation stores what a machine recorded.',
  roles: MAY.read,
  upload: true as const,
  input: requestSchema,
  body: ['input', 'scope', 'session', 'claimant', 'task_at_hand', 'as_agent'],
  output: replySchema,
};

export const callByName = described(spec, async (request, { params }) => {
  const actor = await authenticate(request);
  const { name } = parseInput(requestSchema, await params);
  const operation = recordsOperation(name);
  const body = await jsonBody(request, bodyLimitOf(operation));
  const { input, scope, session, claimant, task_at_hand, as_agent } = parseInput(requestSchema, { ...body, name });
  const { env } = runtime();
  const context = createContext(
    { ...env, vars: { ...env.vars, DECK_SESSION: session }, scope: scope ?? env.scope },
    as_agent ? asAgent(actor) : actor,
  );
  const result = await callUnchecked(
    operation,
    { ...context, remote: true, taskAtHand: task_at_hand, claimant: claimant ?? session },
    input,
  );
  return json({ result, warnings: context.knowledge.warnings });
});
