import * as z from 'zod';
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

/** Gives each query parameter the type that the operation's input has for it. */
export function typedQuery(search: URLSearchParams, input: z.ZodType): Fields {
  if (search.size === 0) return {};
  const { properties = {} } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  const entries = [...new Set(search.keys())].map((name) => {
    const property = properties[name];
    const type = typeof property === 'object' ? (property.anyOf?.[0] ?? property).type : undefined;
    return [name, typedValue(name, search.getAll(name), type)];
  });
  return Object.fromEntries(entries);
}

function typedValue(name: string, values: string[], type: unknown): unknown {
  if (type === 'array') return values.flatMap((value) => value.split(',')).filter(Boolean);
  const [value = '', ...more] = values;
  if (more.length > 0) throw new DeckError('invalid_input', `The parameter "${name}" is repeated.`, 'Give it once.');
  // What does not convert stays text, and the operation's schema says what it expected.
  if (type === 'boolean') return value === '' || (z.stringbool().safeParse(value).data ?? value);
  if (type === 'integer' || type === 'number') return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return value;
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
