import * as z from 'zod';
import { callUnchecked, parseInput } from '@/lib/operations/call';
import { recordsOperation } from '@/lib/operations/catalog';
import { createContext } from '@/lib/operations/context';
import { runtime } from '@/lib/server/runtime';
import { authenticate } from './authenticate';
import { jsonBody } from './request-input';
import { json } from './route';

export const requestSchema = z.object({
  name: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  scope: z.string().optional(),
  session: z.string().max(200).optional(),
});

/** What the CLI calls: any operation that runs where the records are. */
export async function callByName(request: Request, { params }: { params: Promise<object> }): Promise<Response> {
  const actor = await authenticate(request);
  const { name, input, scope, session } = parseInput(requestSchema, {
    ...(await jsonBody(request)),
    ...(await params),
  });
  const { env } = runtime();
  const context = createContext(
    { ...env, vars: { ...env.vars, DECK_SESSION: session }, scope: scope ?? env.scope },
    actor,
  );
  const result = await callUnchecked(recordsOperation(name), { ...context, remote: true }, input);
  return json({ result, warnings: context.knowledge.warnings });
}
