import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blockerIds, gate, shop } from '@/e2e/support/shop';
import { explainSystemError } from '@/lib/system/errors';

const stepText = ({ verdict }) => verdict.steps.map(({ title, detail }) => `${title} ${detail}`).join('\n');

test('--stale clears the failure of a once gate that covered more than the reach', async () => {
  const box = shop({ gates: [{ id: 'suite', once: 'test ! -e ../fail-suite-all' }] });
  box.write({ 'docs/page.md': 'new' });
  box.breakGate('suite', 'all');
  await box.run();
  box.commit('docs', 'T-1: Write a page');
  expect(blockerIds(await box.bundle())).toContain('failed:suite');
  box.mendGate('suite', 'all');
  await box.run({ stale: true });
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test('a failure that left a file behind stands once the file is gone, at a lower level too', async () => {
  const box = shop({ gates: [gate('lint'), { id: 'unit', from_level: 'build', per_repo: 'touch core; false' }] });
  box.change('docs');
  await box.run();
  rmSync(box.path('docs/core'));
  await box.run({ level: 'static' });
  expect(blockerIds(await box.bundle())).toEqual(['failed:unit@docs']);
});

test('the steps for a gate that writes its inputs name "outputs"', async () => {
  const box = shop({ gates: [{ id: 'lint', per_repo: 'touch report.txt' }] });
  box.change('docs');
  await box.run();
  rmSync(box.path('docs/report.txt'));
  const bundle = await box.bundle();
  expect(stepText(bundle)).toContain('"outputs"');
  expect(bundle.verdict.steps.at(-1).command).toBe('deck gate run --task T-1 --stale');
});

test("the steps for a failure of a scope's own gate name that scope", async () => {
  const box = shop({
    descriptor: { scopes: { help: { repos: ['docs'] } } },
    files: { 'packs/_workspaces/all/help/config/gates.yaml': 'gates: [{ id: links, per_repo: "false" }]' },
  });
  box.change('docs');
  await box.run({}, { scope: 'help' });
  await box.run();
  expect(stepText(await box.bundle())).toContain('deck --scope help gate run --task T-1 --stale');
});

test('a gate that a slip in a name keeps from running blocks', async () => {
  const box = shop({
    gates: [gate('lint'), gate('unit', { only_repos: ['dosc'] }), { id: 'types', per_repo: `\${repo.chek}` }],
  });
  box.change('docs');
  await box.run();
  const slips = (await box.bundle()).verdict.blockers.filter(({ kind }) => kind === 'setup');
  expect(slips.map(({ why }) => why)).toEqual([expect.stringContaining('dosc'), expect.stringContaining('repo.chek')]);
});

test('a choice under a misspelt toggle, repository or scope is reported with its line', async () => {
  const box = shop({
    choices: {
      values: { min_gate_levl: 'build', of_another_pack: 'on' },
      repos: { dosc: { gate_level: 'build' } },
      scopes: { help: { values: { gate_level: 'build' } } },
    },
  });
  const { warnings } = await box.bundle();
  const named = warnings.map(({ message, source }) => `${message.split('"')[1]} ${source.line}`);
  expect(new Set(named)).toEqual(new Set(['values.min_gate_levl 2', 'repos.dosc 5', 'scopes.help 8']));
});

test('the step to clone a repository is gone once it is cloned', async () => {
  const box = shop({ gates: [gate('lint')] });
  box.change('orders');
  rmSync(box.path('web'), { recursive: true });
  await box.run();
  expect(blockerIds(await box.bundle())).toEqual(['blocked:lint@web']);
  box.initRepos('web');
  expect(blockerIds(await box.bundle())).toEqual(['missing:lint@web']);
});

test('with no gate declared, the first step is to declare one', async () => {
  const box = shop({ gates: [] });
  box.change('docs');
  expect((await box.bundle()).verdict.steps[0].title).toContain('config/gates.yaml');
});

test('a damaged database is refused with the way out', async () => {
  const box = shop({ files: { '.deck/deck.db': 'not a database'.repeat(99) } });
  const error = await box.bundle().catch(explainSystemError);
  expect(error.next).toContain('Restore deck.db');
});
