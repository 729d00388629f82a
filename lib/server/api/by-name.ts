import * as z from 'zod';
import { callUnchecked } from '@/lib/operations/call';
import { OPERATIONS } from '@/lib/operations/catalog';
import { createContext } from '@/lib/operations/context';
import { taskInput } from '@/lib/operations/inputs';
import { asAgent, MAY } from '@/lib/operations/roles';
import { authenticate } from '@/lib/server/auth';
import { runtime } from '@/lib/server/runtime';
import { unknownName } from '@/lib/system/nearest';
import { parseInput } from '@/lib/system/parse';
import { problemSchema } from '@/lib/system/problems';
import { bodyLimitOf, jsonBody } from './request-body';
import { json, type Route } from './route';

const requestSchema = z.object({
  name: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  scope: z.string().optional(),
  session: z.string().max(200).optional(),
  claimant: z.string().max(200).optional().describe('Tells apart the agents that share a session. Default: `session`.'),
  task_at_hand: taskInput.optional().describe("A task on no board that the caller's branches or commits name."),
  as_agent: z.boolean().optional().describe("Lowers a person's token to the role `agent` for this call."),
});

const ON_RECORDS = new Map(OPERATIONS.filter(({ runs }) => runs === 'records').map((each) => [each.name, each]));

export const BY_NAME: Route = {
  method: 'POST',
  path: '/operations/{name}',
  summary: 'Any operation that runs where the records are, by its name',
  about:
    'What the CLI calls. Each operation has its own roles. The other routes give its name as `x-operation`, and are the ones to write against.',
  roles: MAY.read,
  input: requestSchema,
  body: ['input', 'scope', 'session', 'as_agent'],
  output: z.object({ result: z.unknown(), warnings: z.array(problemSchema) }),
  answer: callByName,
};

async function callByName(request: Request, { name = '' }: Record<string, string>): Promise<Response> {
  const actor = await authenticate(request);
  const operation = ON_RECORDS.get(name);
  if (!operation) throw unknownName('operation', name, ON_RECORDS.keys());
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
}
