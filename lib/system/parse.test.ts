import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseUntrusted } from './parse';

const item = z.object({ id: z.string().min(1), size: z.number().default(1) });
const schema = z.object({
  list: z.array(item).optional(),
  map: z.record(z.string().min(2), item).default({}),
  either: z.union([z.string(), z.array(item)]).nullish(),
});
const sound = Array.from({ length: 3000 }, (_, n) => ({ id: `item-${n}` }));
const named = (items) => Object.fromEntries(items.map((each, n) => [`key-${n}`, each]));

test('large data that is sound is parsed as zod parses it', () => {
  const data = { list: sound, map: named(sound), either: sound };
  expect(parseUntrusted(schema, data)).toEqual({ data: schema.parse(data) });
});

test.each([
  [{ list: [...sound, { id: '' }, {}] }, ['list', 3000, 'id']],
  [{ map: named([...sound, { id: 1 }]) }, ['map', 'key-3000', 'id']],
  [{ map: { ...named(sound), k: { id: 'a' } } }, ['map', 'k']],
  [{ either: [...sound, {}] }, ['either', 3000, 'id']],
  [{ list: named(sound) }, ['list']],
])('the first issue of large data is found: %#', (data, path) => {
  expect(parseUntrusted(schema, data).issue.path).toEqual(path);
});
