import { expect, test } from 'vitest';
import { shop } from '../support/shop';

test('an edge command clears what the doctor found, and shows in the activity', async () => {
  const box = shop({ repos: { a: { path: 'a', impacts: ['b'] }, b: { path: 'b', impacts: ['a'] } } });
  expect(await box.deck('doctor')).toMatchObject({
    code: 1,
    stderr: '',
    stdout: expect.stringMatching(/^XX Graph.*\n +XX The edges form a cycle/m),
  });
  expect((await box.deck('edge remove b a')).stdout).toContain('b  no longer reaches a');
  const refused = await box.deck('edge add b a --dry-run');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('b → a → b') });
  expect((await box.deck(refused.stderr.match(/"deck (edge [^"]+)"/)[1])).code).toBe(0);

  const after = await box.deck('doctor --json');
  expect([after.code, JSON.parse(after.stdout).problems]).toEqual([0, 0]);
  expect((await box.deck('activity --kind edges --limit 1')).stdout).toContain(
    'Ada added the coupling of b and a, in place of the edge a → b.',
  );
  expect((await box.deck('activity --shortcuts')).stdout).toContain('Owner: unknown. Age: unknown.');
});
