import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseInput } from '@/lib/system/parse';
import { OPERATIONS } from './catalog';
import { requireRole } from './operation';
import { roleSchema } from './roles';

test('a refusal names the action, for every operation that has one', () => {
  const guarded = OPERATIONS.filter(({ roles }) => roles.length < roleSchema.options.length);
  expect(guarded.filter(({ action }) => !action).map(({ name }) => name)).toEqual([]);
  const adding = guarded.find(({ name }) => name === 'board.new');
  expect(() => requireRole(adding, 'viewer')).toThrow('The role "viewer" may not add a task.');
});

test('every audited operation has a wording', () => {
  expect(OPERATIONS.filter(({ audit, wording }) => audit && !wording).map(({ name }) => name)).toEqual([]);
});

test("no refused input is told in the validator's words", () => {
  const values = [undefined, null, '', ' ', 'a\nb', '?', 'x'.repeat(30_000), -1, 0.5, 1e12, [], [''], [{}], { a: 1 }];
  const messages = new Set();
  for (const { input } of OPERATIONS) {
    for (const [key, field] of Object.entries(input instanceof z.ZodObject ? input.shape : {})) {
      for (const value of values) {
        try {
          parseInput(z.object({ [key]: field }), { [key]: value });
        } catch ({ message }) {
          messages.add(message);
        }
      }
    }
  }
  expect(messages.size).toBeGreaterThan(300);
  const internal = /Invalid |Too (big|small)|received|undefined|[a-z]\.\d|: (some text|one line)/;
  expect([...messages].filter((message) => internal.test(message) || !message.includes(' is not valid: '))).toEqual([]);
});
