import { LIMITS } from './limits';

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');

/**
 * Holds JSON to the limits as it arrives. A chunked body announces no length, and one that is deep or made of tiny
 * values must not be parsed: the three bytes of `{},` take over sixty in memory.
 */
export function withinJsonLimits(
  bytes: number,
  pastLimit: (what: string) => Error,
): TransformStream<Uint8Array, Uint8Array> {
  const [mostValues, mostContainers] = [LIMITS.requestValuesPerMib, LIMITS.requestContainersPerMib].map(
    (each) => (each * bytes) / 1024 / 1024,
  ) as [number, number];
  let [size, separators, containers, inText, escaped] = [0, 0, 0, false, false];
  /** For each object or list that is open, how many names it has so far. */
  const open: number[] = [];
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > bytes) throw pastLimit(`${bytes / 1024 / 1024} MiB`);
      for (const byte of chunk) {
        if (escaped) escaped = false;
        else if (byte === QUOTE) inText = !inText;
        else if (inText) escaped = byte === BACKSLASH;
        else if (byte === COMMA) separators++;
        else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) open.pop();
        else if (byte === COLON) {
          separators++;
          const names = (open.pop() ?? 0) + 1;
          if (names > LIMITS.requestObjectNames) throw pastLimit(`${LIMITS.requestObjectNames} names in one object`);
          open.push(names);
        } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
          containers++;
          if (open.push(0) > LIMITS.requestNesting) throw pastLimit(`${LIMITS.requestNesting} levels of nesting`);
        }
      }
      if (containers > mostContainers) throw pastLimit(`${mostContainers} objects and lists`);
      if (containers + separators > mostValues) throw pastLimit(`${mostValues} names and values`);
      controller.enqueue(chunk);
    },
  });
}
