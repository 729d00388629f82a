import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { suggestName } from '@/lib/system/nearest';

import { isRecord } from '@/lib/system/yaml-read';
import { bodyTooLarge, requireShortTexts, withinLimits } from './body-limits';

type Fields = Record<string, unknown>;

/** A misspelt name must not pass as if it had been left out. */
export function requireKnown(kind: string, given: Iterable<string>, known: readonly string[]): void {
  const unknown = [...given].find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const next = known.length > 0 ? suggestName(unknown, known) : 'Leave it out.';
  throw new DeckError('invalid_input', `This route takes no ${kind} "${unknown}".`, next);
}

export async function jsonBody(request: Request, limit: number = LIMITS.requestBodyBytes): Promise<Fields> {
  if (Number(request.headers.get('content-length')) > limit) throw bodyTooLarge(limit);
  const limited = request.body?.pipeThrough(withinLimits(limit));
  const body: unknown = await new Response(limited).json().catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  if (limit > LIMITS.requestBodyBytes) requireShortTexts(body);
  if (isRecord(body)) return body;
  throw new DeckError(
    'invalid_input',
    "The request's body is not a JSON object.",
    'Send one, such as {"name": "value"}.',
  );
}
