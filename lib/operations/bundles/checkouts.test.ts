import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blockerIds, gate, shop } from '@/e2e/support/shop';

const single = () => shop({ gates: [gate('lint')], repos: { web: { path: 'web' } } });

function monorepo() {
  const box = shop({
    gates: [{ id: 'lint', per_repo: 'true' }],
    repos: { api: { path: 'mono/api' }, web: { path: 'mono/web' } },
    files: { 'mono/api/code.txt': '1', 'mono/web/code.txt': '1' },
    git: false,
  });
  box.initRepos('mono');
  return box;
}

test.skipIf(process.platform !== 'linux')('an edit to a file whose name is not UTF-8 is seen', async () => {
  const box = single();
  const file = Buffer.concat([Buffer.from(box.path('web/caf')), Buffer.from([0xe9])]);
  writeFileSync(file, 'one');
  box.change('web');
  await box.run();
  expect(blockerIds(await box.bundle())).toEqual([]);
  writeFileSync(file, 'another');
  expect(blockerIds(await box.bundle())).toEqual(['dirty', 'stale:lint@web', 'nothing_passed']);
});

test('a run stays valid when odd names, links, CRLF and a file turned folder are committed', async () => {
  const box = single();
  box.git('web', 'config', 'core.autocrlf', 'true');
  box.commit('web', 'More', { 'was-file': '1', 'was-dir/a': '1' });
  renameSync(box.path('web/was-dir'), box.path('web/moved'));
  symlinkSync('moved', box.path('web/was-dir'));
  rmSync(box.path('web/was-file'));
  box.write({ 'web/was-file/a': 'a\r\nb\r\n', 'web/café "1".txt': '1', 'web/line\nbreak': '1', 'web/-*': '1' });
  await box.run();
  expect((await box.bundle()).hygiene.dirty.web).toContain('café "1".txt');
  box.commit('web', 'T-1: Move things');
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test('a unit that the task changed is required, though a sparse checkout leaves it out', async () => {
  const box = monorepo();
  box.commit('mono', 'T-1: Change both', { 'api/code.txt': '2', 'web/code.txt': '2' });
  box.git('mono', 'sparse-checkout', 'set', 'api');
  await box.run();
  const bundle = await box.bundle();
  expect(blockerIds(bundle)).toEqual(['blocked:lint@web']);
  expect(bundle.verdict.steps[0].title).toContain('git sparse-checkout add web');

  box.git('mono', 'sparse-checkout', 'add', 'web');
  expect(blockerIds(await box.bundle())).not.toContain('stale:lint@api');
  await box.run({ stale: true });
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test("the way to READY is one run, also when the checkout has left the task's branch", async () => {
  const box = single();
  box.git('web', 'switch', '-qc', 'work');
  box.change('web');
  box.git('web', 'switch', '-q', 'main');
  const { steps } = (await box.bundle()).verdict;
  expect(steps.map(({ command }) => command)).toEqual(['deck gate run --task T-1']);
  expect((await box.run()).staged).toContain('web');
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test('a commit that says "default" does not name the task that every terminal shares', async () => {
  const box = shop();
  box.change('docs', 'default: Change the port');
  await box.run({ task: undefined });
  expect(blockerIds(await box.bundle({ task: undefined }))).toEqual(['no_commit']);
});

test("a follow-up commit on the task's branch is part of the change, whatever it says", async () => {
  const box = monorepo();
  box.git('mono', 'switch', '-qc', 'work');
  box.commit('mono', 'T-1: Change the API', { 'api/code.txt': '2' });
  await box.run();
  box.commit('mono', 'Fix a typo', { 'web/code.txt': '2' });
  expect(blockerIds(await box.bundle())).toEqual(['missing:lint@web']);
});
