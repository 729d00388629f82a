import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { LIMITS } from '@/lib/system/limits';
import { showCheckLog } from './log';

const logOf = (box, input = {}) =>
  callIn(box, showCheckLog, { id: 'T-1', check: 'unit@lib', ...input }, { role: 'agent' });
const numbered = (count, width) =>
  Array.from({ length: count }, (_, line) => `${line} ${'. '.repeat(width)}\n`).join('');

/** Its gate prints a file, and fails. */
const printing = (output) =>
  shop({
    repos: { lib: { path: 'lib' } },
    gates: [{ id: 'unit', per_repo: 'cat out; exit 1' }],
    files: { 'lib/out': output },
  });

test('a long log opens at its failure, and its pages add up to the whole', async () => {
  const output = `${numbered(700, 40)}Error: it broke\n${'😀 '.repeat(70_000)}\n${numbered(1200, 0)}`;
  const box = printing(output);
  await box.run();
  expect(await logOf(box)).toMatchObject({ opened_at: 'failure', text: expect.stringContaining('Error: it broke') });
  let [whole, from] = ['', '0'];
  while (from !== null) {
    const { text, next } = await logOf(box, { from });
    expect(text.length).toBeLessThanOrEqual(LIMITS.agentPageLength);
    expect(text.isWellFormed()).toBe(true);
    [whole, from] = [whole + text, next];
  }
  expect(whole.includes(output)).toBe(true);
});

test('it takes the last run, shows the end where no line looks like an error, and names what it lacks', async () => {
  const box = printing(`${numbered(40, 0)}Error: first\n`);
  box.change('lib');
  await expect(logOf(box)).rejects.toThrow('has not run for T-1');
  const first = await box.run();
  box.commit('lib', 'T-1 More', { out: `${numbered(700, 100)}last\n` });
  await box.run();
  expect(await logOf(box)).toMatchObject({ opened_at: 'end', next: null, text: expect.stringContaining('last\n') });
  expect(await logOf(box, { run: first.id })).toMatchObject({ opened_at: 'start', next: null });
  await expect(logOf(box, { check: 'unit@lbi' })).rejects.toMatchObject({ next: expect.stringContaining('unit@lib') });
  expect((await box.deck('brief --task T-1 --log unit@lib --from 0')).stdout).toMatch(
    /Ask again with --run \S+ --from \d+\.\n$/,
  );
});
