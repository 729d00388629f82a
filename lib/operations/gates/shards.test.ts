import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, executed, gate, shop } from '@/e2e/support/shop';
import { hasSucceeded } from '@/lib/engine/runs/run-view';
import { listGates } from './list';
import { dryRunGates } from './run';

const GATES = [gate('lint'), gate('unit', { from_level: 'build' }), { id: 'e2e', from_level: 'build', once: 'true' }];

async function planned(box, input) {
  const { gates } = await callIn(box, dryRunGates, { task: 'T-1', ...input });
  return gates.flatMap(({ checks }) => checks.filter(({ cause }) => cause !== 'unselected').map(({ key }) => key));
}

test('shards add up in any order, each runs in order, and a lost one blocks', async () => {
  const box = shop({ gates: GATES });
  box.change('schema');
  expect(executed(await box.run({ shard: '3/3' }))).toEqual(['lint@web', 'unit@web']);
  expect(executed(await box.run({ shard: '1/3' }))).toEqual(['lint@schema', 'unit@schema']);
  expect(blockerIds(await box.bundle())).toEqual(['missing:lint@orders', 'missing:unit@orders', 'missing:e2e']);
  await box.run({ shard: '2/3' });
  expect((await box.bundle()).verdict.state).toBe('ready');
});

test('a check keeps its shard whatever a job covers or has cloned', async () => {
  const box = shop({ gates: GATES });
  const whole = await planned(box, { shard: '1/2', repos: ['schema'] });
  expect(whole).toEqual(['lint@schema', 'lint@web', 'unit@schema', 'unit@web', 'e2e']);
  rmSync(box.path('schema'), { recursive: true });
  expect(await planned(box, { shard: '1/2', repos: ['orders'] })).toEqual(['lint@web', 'unit@web', 'e2e']);
});

test('a standalone gate leaves its repository, and all that deploys stays in one job', async () => {
  const deploy = { id: 'ship', from_level: 'build', only_repos: ['schema', 'web'], per_repo: 'echo ${target.host}' };
  const box = shop({
    gates: [gate('lint', { standalone: true }), gate('unit'), deploy],
    descriptor: { targets: [{ host: 'rig' }] },
    choices: { values: { gate_level: 'build', target: 'rig' } },
  });
  expect(await planned(box, { shard: '5/9' })).toEqual([
    'lint@docs',
    'unit@schema',
    'unit@web',
    'ship@schema',
    'ship@web',
  ]);
  expect(await planned(box, { shard: '2/9' })).toEqual(['lint@schema', 'unit@orders']);
});

test('an idle shard has done its part, unless no shard has work', async () => {
  const box = shop({ gates: [gate('lint', { only_repos: ['web'] })] });
  expect(hasSucceeded(await box.run({ shard: '2/2', repos: ['web'] }))).toBe(true);
  expect((await box.bundle()).verdict.ready).toBe(false);
  expect(hasSucceeded(await box.run({ shard: '2/2', repos: ['docs'] }))).toBe(false);
});

test('the matrix lists the shards with work, and is never empty', async () => {
  const box = shop({ gates: [gate('lint', { only_repos: ['orders', 'web'] })] });
  const matrix = async (input) => (await callIn(box, listGates, input)).matrix.include;
  expect(await matrix({})).toEqual([
    { shard: '2/5', checks: 1 },
    { shard: '3/5', checks: 1 },
  ]);
  expect(await matrix({ shards: 1 })).toEqual([{ shard: '1/1', checks: 2 }]);
  expect(await matrix({ repos: ['docs'], shards: 4 })).toEqual([{ shard: '1/4', checks: 0 }]);
});

test('a shard that is not I/N is refused', async () => {
  const box = shop({ git: false });
  for (const shard of ['0/2', '3/2', '2', '1/257', '/', '1/2/3', '-1/2'])
    await expect(box.run({ shard })).rejects.toThrow('write it as I/N');
});
