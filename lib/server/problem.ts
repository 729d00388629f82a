import { STATUS_CODES } from 'node:http';
import * as z from 'zod';
import { type ErrorCode, explainSystemError, isDeckError, type Source } from '@/lib/system/errors';
import { type BadInput, badInputOf } from '@/lib/system/parse';

/** A DeckError as plain data, which can cross to a client component. */
export interface Failure {
  code: ErrorCode;
  message: string;
  next: string;
  source?: Source | undefined;
  input?: BadInput | undefined;
}

const STATUS: Record<ErrorCode, number> = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  refused: 409,
  limit: 413,
  // The request was fine; the workspace on the server is not.
  invalid_file: 500,
  no_workspace: 500,
  unavailable: 503,
};

/** Null for a bug, which has no message for users. */
export function failureOf(thrown: unknown): Failure | null {
  const error = explainSystemError(thrown);
  return isDeckError(error)
    ? { code: error.code, message: error.message, next: error.next, source: error.source, input: badInputOf(error) }
    : null;
}

export type HttpFailure = Omit<Failure, 'code'> &
  ({ code: ErrorCode; status?: number } | { code: 'method_not_allowed' | 'internal'; status: number });

export const problemBodySchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.enum([...Object.keys(STATUS), 'method_not_allowed', 'internal']),
  next: z.string().describe('The way out.'),
  source: z.object({ file: z.string(), line: z.int().optional() }).optional().describe('The file that is at fault.'),
});

/** RFC 9457, with deck's code, next step and source as extension members. */
export function problemResponse(failure: HttpFailure, headers: Record<string, string> = {}): Response {
  const { code, message, next, source } = failure;
  const status = failure.status ?? STATUS[code as ErrorCode];
  return Response.json(
    { type: 'about:blank', title: STATUS_CODES[status], status, detail: message, code, next, source },
    {
      status,
      headers: {
        'content-type': 'application/problem+json',
        'cache-control': 'no-store',
        ...(status === 401 ? { 'www-authenticate': 'Bearer realm="deck"' } : {}),
        ...headers,
      },
    },
  );
}

export function methodNotAllowed({ method }: Request, methods: readonly string[]): Response {
  const [allow, message] = [methods.join(', '), `This route does not take ${method}.`];
  return problemResponse({ status: 405, code: 'method_not_allowed', message, next: `Use ${allow}.` }, { allow });
}

/** So that each refusal and each failure is problem+json. */
export async function withProblems(answer: () => Promise<Response>): Promise<Response> {
  try {
    return await answer();
  } catch (error) {
    const failure = failureOf(error);
    if (failure) return problemResponse(failure);
    console.error(error);
    const next = 'The output of "deck serve" has the details. Please report them.';
    return problemResponse({ status: 500, code: 'internal', message: 'deck ran into a fault of its own.', next });
  }
}
