import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { seeded } from '@/e2e/support/property';
import { LIMITS } from '@/lib/system/limits';
import { Replies } from './replies';

function read(box, main, nested = '') {
  rmSync(box.path('s.jsonl'), { force: true });
  box.write({ 's.jsonl': main, 's/subagents/deep/agent-1.jsonl': nested });
  const replies = new Replies();
  replies.read({ session: 's', file: box.path('s.jsonl'), changed: 0 });
  return { all: [...replies.all()], skipped: replies.skipped.get('s') ?? 0 };
}

const line = (id, usage, content = '') =>
  JSON.stringify({ type: 'assistant', message: { id, model: 'm', content, usage } });
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);

test('copies, order, line ends and noise never change the totals', () => {
  const box = sandbox();
  const reply = fc.record({
    input: fc.nat(9999),
    output: fc.nat(9999),
    copies: fc.array(fc.record({ less: fc.nat(50), place: fc.nat(), nested: fc.boolean() }), { maxLength: 3 }),
    place: fc.nat(),
    // Some cross the reader's chunks, in the middle of a character.
    padding: fc.constantFrom(0, 0, 0, 7, 90_001),
  });
  const noise = fc.oneof(
    fc.json(),
    fc.string({ unit: 'binary' }),
    fc.integer({ min: 1, max: 80 }).map((cut) => line('torn', { input_tokens: 5 }).slice(0, -cut)),
    fc.constantFrom(-1, 0.5, '7', 1e300, []).map((bad) => line('bad', { input_tokens: 1, output_tokens: bad })),
  );
  const noises = fc.array(fc.record({ text: noise, place: fc.nat() }));
  fc.assert(
    fc.property(fc.array(reply), noises, fc.constantFrom('\n', '\r\n'), (replies, others, end) => {
      const lines = replies.flatMap(({ input, output, copies, place, padding }, id) =>
        [{ less: 0, place }, ...copies].map(({ less, ...where }) => ({
          ...where,
          text: line(`m${id}`, { input_tokens: input, output_tokens: Math.max(0, output - less) }, '€'.repeat(padding)),
        })),
      );
      const mixed = [...lines, ...others].sort((a, b) => a.place - b.place);
      const file = (isNested) =>
        mixed.flatMap(({ nested = false, text }) => (nested === isNested ? text : [])).join(end);
      const { all } = read(box, file(false), file(true));
      expect([all.length, sum(all, 'input'), sum(all, 'output')]).toEqual([
        replies.length,
        sum(replies, 'input'),
        sum(replies, 'output'),
      ]);
    }),
    seeded(60),
  );
});

test('damaged bytes harm their own line alone', () => {
  const box = sandbox();
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(damage, (changes) => {
      const bytes = Buffer.from(line('damaged', { input_tokens: 12, output_tokens: 345 }));
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      const { all } = read(box, Buffer.concat([bytes, Buffer.from(`\n${line('whole', { input_tokens: 777 })}`)]));
      expect(all.at(-1).input).toBe(777);
      expect(all.every(({ input, output }) => Number.isSafeInteger(input + output))).toBe(true);
    }),
    seeded(150),
  );
});

test('a line past the limit is counted as skipped, and the next is read', () => {
  const long = line('long', { input_tokens: 1 }, 'x'.repeat(LIMITS.jsonLineBytes));
  expect(read(sandbox(), `${long}\n${line('next', { input_tokens: 2 })}\n`)).toMatchObject({
    all: [{ input: 2 }],
    skipped: 1,
  });
});
