import { type Document, isMap, isNode, isScalar, isSeq } from 'yaml';

/** The line on which a key or item starts, and the same for all that it holds. Plain data, so that it can be kept. */
export type Lines = number | [line: number, below: Lines[] | Record<string, Lines>];

/** `targets` says where each alias leads. */
export function linesOf(
  document: Document,
  targets: ReadonlyMap<unknown, unknown>,
  lineOf: (offset: number) => number,
): Lines {
  const walk = (marker: unknown, value: unknown, above: number): Lines => {
    const line = isNode(marker) && marker.range ? lineOf(marker.range[0]) : above;
    const node = targets.get(value) ?? value;
    if (isSeq(node)) return [line, node.items.map((item) => walk(item, item, line))];
    if (!isMap(node)) return line;
    const pairs = node.items.flatMap(({ key, value }) =>
      isScalar(key) && typeof key.value === 'string' ? [[key.value, walk(key, value, line)]] : [],
    );
    return [line, Object.fromEntries(pairs)];
  };
  return walk(document.contents, document.contents, 1);
}

/** The line of a key or item, or of the nearest one above it that exists. */
export function lineAt(top: Lines, keys: readonly PropertyKey[]): number {
  let lines = top;
  for (const key of keys) {
    if (typeof lines === 'number') break;
    const [, below] = lines;
    const own = Array.isArray(below) ? below[Number(key)] : Object.hasOwn(below, key) ? below[String(key)] : undefined;
    if (own === undefined) break;
    lines = own;
  }
  return typeof lines === 'number' ? lines : lines[0];
}
