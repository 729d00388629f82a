import { LIMITS } from '@/lib/system/limits';

/** The least value that a JSON Schema's types ask for, so that a flood in one field meets otherwise sound input. */
function least(schema) {
  const { type, enum: choices, anyOf, oneOf, properties = {}, required = [] } = schema;
  if ('const' in schema || choices) return schema.const ?? choices[0];
  if (anyOf ?? oneOf) return least((anyOf ?? oneOf)[0]);
  if (type === 'object') return Object.fromEntries(required.map((key) => [key, least(properties[key])]));
  if (type === 'array') return Array.from({ length: schema.minItems ?? 0 }, () => least(schema.items));
  if (type === 'string') return schema.format === 'date-time' ? '2026-01-01T00:00:00Z' : 'a';
  return type === 'boolean' ? false : 1;
}

const NAMES = LIMITS.requestObjectNames;
const HERE = '\0here';

/** Each list, map and text of a schema, with an input that has `HERE` in its place. */
function* places(schema, at = '', put = (value) => value) {
  if (typeof schema !== 'object') return;
  for (const option of schema.anyOf ?? schema.oneOf ?? []) yield* places(option, at, put);
  if (schema.type === 'string' && !schema.enum && !('const' in schema)) yield { at, kind: 'text', input: put(HERE) };
  if (schema.type === 'array') {
    yield { at, kind: 'list', input: put(HERE) };
    yield* places(schema.items, `${at}[]`, (value) => put([value]));
  }
  if (schema.type !== 'object') return;
  if (schema.additionalProperties) {
    yield { at, kind: 'map', input: put(HERE) };
    yield* places(schema.additionalProperties, `${at}.*`, (value) => put({ a: value }));
  }
  for (const [key, inner] of Object.entries(schema.properties ?? {}))
    yield* places(inner, `${at}.${key}`, (value) => put({ ...least(schema), [key]: value }));
}

const repeated = (item, count) => `${`${item},`.repeat(count - 1)}${item}`;
const keyed = (item, count) => Array.from({ length: count }, (_, n) => `"${n.toString(36)}_":${item}`).join();

/** JSON for each kind of place, of the given numbers of `containers`, `values` and `bytes`. */
export const floodsOf = ({ containers, values, bytes }) => ({
  list: [`[${repeated('{}', containers)}]`, `[${repeated('""', values)}]`],
  map: [keyed('{}', Math.min(containers, NAMES)), keyed('0', Math.min(values >> 1, NAMES))].map((each) => `{${each}}`),
  text: [`"${'a '.repeat(bytes / 2)}"`],
});

/** A JSON text for each flood in each place of the schema. `wrap` makes the request's body of an input. */
export function* flooded(schema, floods, wrap = (input) => input) {
  for (const { at, kind, input } of places(schema)) {
    const [before, after] = JSON.stringify(wrap(input)).split(JSON.stringify(HERE));
    for (const flood of floods[kind]) yield { at, kind, body: before + flood + after };
  }
}
