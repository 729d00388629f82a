import { expect, onTestFinished, test, vi } from 'vitest';
import { shop } from '@/e2e/support/shop';
import { candidatesFor, parseTypedLine } from './completion';
import { createProgram } from './program';

test('completes commands, flags and the names that each takes', async () => {
  const box = shop({ descriptor: { scopes: { pay: { repos: ['orders'] } } }, repos: { orders: { path: 'orders' } } });
  await box.run();
  vi.stubEnv('HOME', box.home).stubEnv('DECK_ROOT', box.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const expected = {
    gat: ['gate'],
    __: [],
    '--scope ': ['pay'],
    '--scope pay gate ru': ['run'],
    'gate run --le': ['--level'],
    'gate run --level=bu': ['--level=build'],
    'gate run --task ': ['T-1'],
    'gate run --only lint ': ['lint', 'unit'],
    'gate run --repos web,o': ['web,orders'],
    'impact "o': ['orders'],
    'toggle --repo orders get gate_l': ['gate_level'],
    'toggle get gate_level --ta': ['--task'],
    'toggle set gate_level st': ['static'],
    'toggle set nothing ': [],
    'completion z': ['zsh'],
  };
  for (const [line, values] of Object.entries(expected)) {
    const { before, current } = parseTypedLine(line);
    expect(
      (await candidatesFor(createProgram, before, current)).map(({ value }) => value),
      line,
    ).toEqual(values);
  }
});
