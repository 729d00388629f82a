import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN, blocker, clonedShop, expectReady } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { runPipeline } from '@/lib/operations/ci/run';
import { doctor } from '@/lib/operations/doctor/check';

const LINES = Array.from({ length: 20 }, (_, at) => `${at}\n`).join('');

/** `api` is a blobless clone on the task's branch, so it has no earlier version of `code.txt`. */
function blobless(files = {}) {
  const box = clonedShop({ files: { 'api/code.txt': LINES } });
  box.branch('api', { files: { 'code.txt': `${LINES}one\n`, ...files } });
  box.change('api', 'T-1 More', { 'code.txt': `${LINES}two\n` });
  box.push('api');
  const remote = box.remoteOf('api');
  box.git(remote, 'config', 'uploadpack.allowFilter', 'true');
  const cloneAgain = () => {
    renameSync(box.path('api'), box.path(`../api-${crypto.randomUUID()}`));
    box.git('.', 'clone', '-q', '--filter=blob:none', '-b', 'T-1-refunds', `file://${remote}`, 'api');
  };
  cloneAgain();
  const offline = async (work) => {
    renameSync(remote, `${remote}.away`);
    return work().finally(() => renameSync(`${remote}.away`, remote));
  };
  return Object.assign(box, { offline, cloneAgain });
}

test('a blobless clone gets its verdict offline once its diff was read, and uncounted lines are not shown as none', async () => {
  const box = blobless();
  const bundle = await box.offline(() => box.verify());
  expect(blocker(bundle, 'unscanned:api').why).toContain('partial clone');
  expect(bundle.change.repos.api).toMatchObject({ files: ['code.txt'], added: null, commits: { length: 2 } });
  expect(bundleMarkdown(bundle)).toContain('lines not counted');
  expectReady(await box.bundle());
  box.cloneAgain();
  expectReady(await box.offline(() => box.bundle()));

  box.theyPush('api', { 'code.txt': `first\n${LINES}` });
  const { why } = blocker(await box.offline(() => box.bundle()), 'unreadable:api');
  expect(why).toContain('partial clone');
  expect((await box.bundle()).change.repos.api).toMatchObject({ added: 1, removed: 0 });
});

test('a waiver outlasts a look that could not read the difference', async () => {
  const box = blobless(BROKEN);
  await box.run();
  await box.waive('failed:unit@api');
  expectReady(await box.bundle(), 'ready_with_waivers');
  box.cloneAgain();
  await box.offline(() => box.bundle());
  expectReady(await box.bundle(), 'ready_with_waivers');
});

test("another user's checkout is named as that, with git's way to trust it", async () => {
  const box = clonedShop({ descriptor: { github: { host: 'github.invalid' } } });
  box.vars.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
  const refusal = {
    message: expect.stringContaining('belongs to another user'),
    next: expect.stringContaining(`safe.directory ${box.path('api')}`),
  };
  await expect(callIn(box, runPipeline, {}, { cwd: 'api' })).rejects.toMatchObject(refusal);
  const findings = (await callIn(box, doctor)).areas.flatMap((area) => area.findings);
  expect(findings).toContainEqual(expect.objectContaining(refusal));
  expect(JSON.stringify(findings)).not.toMatch(/no remote|its remote on|no origin/);
});
