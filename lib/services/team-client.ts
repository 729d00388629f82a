import * as z from 'zod';
import { networkFaultOf } from '@/lib/services/http/network';
import { DeckError, ERROR_CODES, isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { VERSION } from '@/lib/system/package';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

export interface Server {
  address: string;
  token: string | null;
}

/** The server gave no answer of its own. */
export class Unreachable extends DeckError {
  constructor(
    address: string,
    readonly why: string,
    /** The request may have arrived. */
    readonly fateUnknown: boolean,
  ) {
    const next = fateUnknown ? 'It may have acted on this: look before you try again.' : 'Try again when it is back.';
    super('unavailable', `The team server at ${address} cannot be reached: ${why}.`, next);
  }
}

export const isUnreachable = (error: unknown): error is Unreachable => isDeckError(error) && 'fateUnknown' in error;

const refusalSchema = z.object({
  code: z.enum(ERROR_CODES).catch('unavailable'),
  detail: z.string(),
  next: z.string(),
  source: sourceSchema.optional(),
});

export const replySchema = z.object({ result: z.unknown(), warnings: z.array(problemSchema) });

/** Calls an operation on the server. */
export function callServer(
  server: Server,
  name: string,
  request: {
    input: unknown;
    scope?: string | undefined;
    session?: string;
    claimant?: string;
    task_at_hand?: string | undefined;
    as_agent?: boolean;
  },
): Promise<z.infer<typeof replySchema>> {
  return post(server, `operations/${name}`, request, replySchema);
}

/** Follows no redirect, so that the token goes to this address alone. */
export async function post<Reply extends z.ZodType>(
  { address, token }: Server,
  route: string,
  body: unknown,
  schema: Reply,
): Promise<z.output<Reply>> {
  const signal = AbortSignal.timeout(LIMITS.teamSeconds * 1000);
  const headers = {
    'content-type': 'application/json',
    'user-agent': `deck/${VERSION}`,
    ...(token ? { authorization: `Bearer ${token}` } : {}),
  };
  let response: Response;
  let text: string;
  try {
    const request = { method: 'POST', headers, body: JSON.stringify(body), signal, redirect: 'manual' } as const;
    response = await fetch(`${address}/api/v1/${route}`, request);
    text = await response.text();
  } catch (error) {
    const { why = 'the connection failed', fateUnknown } = networkFaultOf(error);
    throw new Unreachable(address, signal.aborted ? `no answer within ${LIMITS.teamSeconds} s` : why, fateUnknown);
  }
  const data = await new Response(text).json().catch(() => undefined);
  const reply = response.ok ? schema.safeParse(data) : null;
  if (reply?.success) return reply.data;
  throw failureOf(address, response, data);
}

function failureOf(address: string, { status, headers }: Response, data: unknown): DeckError {
  const refusal = refusalSchema.safeParse(data).data;
  if (refusal?.code === 'unauthenticated') {
    const next = `Run "deck login ${address}", or put a valid token in DECK_TOKEN.`;
    return new DeckError(refusal.code, refusal.detail, next);
  }
  if (refusal) return new DeckError(refusal.code, refusal.detail, refusal.next, refusal.source);
  if (status === 413) {
    const next = 'Raise its limit on the size of a body, such as client_max_body_size in nginx.';
    return new DeckError('limit', `A proxy in front of ${address} refused the request as too large.`, next);
  }
  const location = headers.get('location') ?? '';
  const moved = URL.canParse(location) ? `it redirects to ${new URL(location).origin}` : null;
  return new Unreachable(address, moved ?? `the answer (HTTP ${status}) is not deck's`, status >= 500);
}
