import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { suggestName } from '@/lib/system/nearest';
import { isRecord } from '@/lib/system/yaml-read';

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

export const bodyLimitOf = ({ upload }: { upload?: true | undefined }): number =>
  upload ? LIMITS.uploadBodyBytes : LIMITS.requestBodyBytes;

function pastLimit(what: string, bytes: number): DeckError {
  const next = bytes === LIMITS.uploadBodyBytes ? 'Send one run at a time, or its results in parts.' : 'Send less.';
  return new DeckError('limit', `The request's body is past the limit of ${what}.`, next);
}

export const bodyTooLarge = (bytes: number): DeckError => pastLimit(`${bytes / 1024 / 1024} MiB`, bytes);

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');

/**
 * Holds JSON to the limits as it arrives. A chunked body announces no length, and one that is deep or made of tiny
 * values must not be parsed: the three bytes of `{},` take over sixty in memory.
 */
function withinLimits(bytes: number): TransformStream<Uint8Array, Uint8Array> {
  const [mostValues, mostContainers] = [LIMITS.requestValuesPerMib, LIMITS.requestContainersPerMib].map(
    (each) => (each * bytes) / 1024 / 1024,
  ) as [number, number];
  let [size, separators, containers, inText, escaped] = [0, 0, 0, false, false];
  /** For each object or list that is open, how many names it has so far. */
  const open: number[] = [];
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > bytes) throw bodyTooLarge(bytes);
      for (const byte of chunk) {
        if (escaped) escaped = false;
        else if (byte === QUOTE) inText = !inText;
        else if (inText) escaped = byte === BACKSLASH;
        else if (byte === COMMA) separators++;
        else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) open.pop();
        else if (byte === COLON) {
          separators++;
          const names = (open.pop() ?? 0) + 1;
          if (names > LIMITS.requestObjectNames)
            throw pastLimit(`${LIMITS.requestObjectNames} names in one object`, bytes);
          open.push(names);
        } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
          containers++;
          if (open.push(0) > LIMITS.requestNesting)
            throw pastLimit(`${LIMITS.requestNesting} levels of nesting`, bytes);
        }
      }
      if (containers > mostContainers) throw pastLimit(`${mostContainers} objects and lists`, bytes);
      if (containers + separators > mostValues) throw pastLimit(`${mostValues} names and values`, bytes);
      controller.enqueue(chunk);
    },
  });
}

/** Logs go to files. Any other text of an upload is stored, and read again with each bundle. */
function requireShortTexts(value: unknown, isLog = false): void {
  if (typeof value === 'string' && !isLog && value.length > LIMITS.uploadTextLength)
    throw new DeckError(
      'limit',
      `A text in the request is past the limit of ${LIMITS.uploadTextLength} characters.`,
      'Shorten it. Only a log may be longer.',
    );
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value)) for (const item of value) requireShortTexts(item);
  else
    for (const [key, inner] of Object.entries(value))
      requireShortTexts(inner, key === 'base64' || (key === 'text' && 'check' in value));
}
