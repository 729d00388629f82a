import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';

/** The routes that carry evidence, which grows with the workspace. */
const UPLOADS = /^\/api\/v1\/(runs|evidence|bundles\/[^/]+\/reports|operations\/[^/]+)$/;

export const bodyLimitOf = (path: string): number =>
  UPLOADS.test(path) ? LIMITS.uploadBodyBytes : LIMITS.requestBodyBytes;

export function bodyTooLarge(limit: number): DeckError {
  const next = limit === LIMITS.uploadBodyBytes ? 'Send one run at a time, or its results in parts.' : 'Send less.';
  return new DeckError('limit', `The request's body is past the limit of ${limit / 1024 / 1024} MiB.`, next);
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Holds JSON to the limits as it arrives: a chunked body announces no length, and a deep one must not be parsed. */
export function withinLimits(limit: number): TransformStream<Uint8Array, Uint8Array> {
  let [size, depth, inText, escaped] = [0, 0, false, false];
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > limit) throw bodyTooLarge(limit);
      for (const byte of chunk) {
        if (escaped) escaped = false;
        else if (byte === QUOTE) inText = !inText;
        else if (inText) escaped = byte === BACKSLASH;
        else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
        else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > LIMITS.requestNesting) {
          const message = `The request's JSON is nested past the limit of ${LIMITS.requestNesting} levels.`;
          throw new DeckError('limit', message, 'Send it flatter.');
        }
      }
      controller.enqueue(chunk);
    },
  });
}
