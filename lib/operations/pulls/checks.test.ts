// @module-tag slow

import { describe, expect, test } from 'vitest';
import { githubViolations } from '@/e2e/fakes/github-contract';
import { callIn } from '@/e2e/support/fixtures';
import { commentsOn, statusOn } from '@/e2e/support/pipeline';
import { shopOnGitHub } from '@/e2e/support/pulls';
import { blockerIds } from '@/e2e/support/shop';
import { commentMarker } from '@/lib/engine/bundles/pull-comment';
import { waive } from '@/lib/operations/bundles/waivers';
import { doctor } from '@/lib/operations/doctor/check';
import { postBundle } from './post';

/** A task whose gates have passed, with one pull request. */
async function proposed(published = ['orders']) {
  const { box, hub, fake } = await shopOnGitHub({ published });
  const pull = box.propose('orders');
  await box.run();
  const repo = Object.assign(fake.repos['acme/orders'], {
    statuses: [],
    checkRuns: [],
    workflowRuns: [],
    comments: [],
  });
  const post = () => callIn(box, postBundle, { task: 'T-1' });
  const status = () => statusOn(hub, 'acme/orders', pull);
  return { box, hub, fake, pull, repo, post, status, sha: box.git('orders', 'rev-parse', 'HEAD') };
}

describe('checks that cannot be read', () => {
  test('a token that is refused check runs still sees a failed status, and never posts success', async () => {
    const { box, fake, repo, post, status, sha } = await proposed();
    repo.denied = ['checks'];
    repo.statuses.push({ sha, context: 'licence', state: 'failure' });
    expect(blockerIds(await post())).toEqual(['other_check:orders:licence', 'unread_checks:orders']);
    expect(status().state).toBe('failure');

    repo.statuses.push({ sha, context: 'licence', state: 'success' });
    const { verdict } = await post();
    expect(verdict.blockers).toMatchObject([{ fix: expect.stringContaining('A fine-grained token cannot') }]);
    expect([verdict.state, status().state]).toEqual(['pending', 'pending']);
    const { areas } = await callIn(box, doctor, { net: true });
    expect(areas.find(({ id }) => id === 'pull_requests').findings).toMatchObject([{ next: verdict.blockers[0].fix }]);

    repo.denied = ['statuses'];
    repo.checkRuns.push({ sha, name: 'lint', conclusion: 'failure' });
    expect(blockerIds(await box.bundle())).toEqual(['other_check:orders:lint', 'unread_checks:orders']);
    Object.assign(repo, { denied: [], checkRuns: [] });
    expect((await box.bundle()).verdict.state).toBe('ready');
    fake.expired = true;
    expect(blockerIds(await box.bundle())).toEqual(['unread_checks:orders']);
    await callIn(box, waive, { task: 'T-1', blocker: 'unread_checks:orders', reason: 'I have looked at them.' });
    expect((await box.bundle()).verdict.state).toBe('ready_with_waivers');
  });

  test('a first lookup that fails is not READY, and a token that works clears that', async () => {
    const { box, fake } = await proposed();
    fake.expired = true;
    const bundle = await box.bundle({ pr: true });
    expect([bundle.verdict.state, blockerIds(bundle)]).toEqual(['pending', ['unread_checks:orders']]);
    fake.expired = false;
    expect((await box.bundle()).verdict.state).toBe('ready');
  });

  test("success is not posted while another repository's pull requests are hidden from the token", async () => {
    const { box, fake, post, status } = await proposed(['schema', 'orders']);
    box.propose('schema');
    await box.run();
    fake.fail({ status: 404 }, { on: /acme\/schema/ });
    await post();
    expect(status()).toMatchObject({ state: 'pending', description: expect.stringContaining('schema cannot be read') });
  });
});

test('a failed check counts until a later run of its own workflow has replaced it', async () => {
  const { box, fake, repo, sha } = await proposed();
  const blockersAfter = async (first, run, ...checks) => {
    repo.workflowRuns = [
      { id: 1, sha, workflow: 7, conclusion: 'failure', ...first },
      { id: 2, sha, workflow: 7, conclusion: 'success', ...run },
    ];
    repo.checkRuns = [
      { sha, run: 1, name: 'test (linux)', conclusion: 'failure' },
      ...checks.map((check) => ({ sha, run: 2, name: 'test (linux)', conclusion: 'success', ...check })),
    ];
    return (await box.bundle({ pr: true })).verdict.blockers;
  };
  const skippedMatrix = { name: 'test (${{ matrix.os }})', conclusion: 'skipped' };
  const cases = [
    ['it passed when run again', [], {}, {}, {}],
    ['the workflow has lost that job', [], {}, {}, { name: 'build' }],
    ['the job has yet to start again', ['awaited'], {}, { conclusion: null }],
    ["another workflow's job has its name", ['other_check'], {}, { workflow: 8 }, {}],
    ['another event ran it', ['other_check'], {}, { event: 'push' }, {}],
    ['the later run skipped it', ['other_check'], {}, {}, { conclusion: 'skipped' }],
    ['the later run skipped its matrix', ['other_check'], {}, {}, skippedMatrix],
    ['the earlier run was tried again last', ['other_check'], { started: '2026-02-01T00:00:00Z' }, {}, {}],
  ];
  for (const [when, kinds, ...facts] of cases)
    expect(
      (await blockersAfter(...facts)).map(({ kind }) => kind),
      when,
    ).toEqual(kinds);
  expect(githubViolations(fake.requests.filter(({ path }) => /runs$/.test(path)))).toEqual([]);

  repo.denied = ['actions'];
  const advice = { fix: expect.stringContaining('right to read Actions') };
  expect(await blockersAfter({}, {}, {})).toMatchObject([advice, advice]);
  repo.checkRuns[0].conclusion = 'cancelled';
  expect(blockerIds(await box.bundle())).toEqual(['other_check:orders:test (linux)', 'unread_checks:orders']);
  Object.assign(repo, { denied: [], workflowRuns: [] });
  for (const run of repo.checkRuns) run.app = 'sonar';
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test('a run of a workflow counts where no job tells of it', async () => {
  const { box, repo, sha } = await proposed();
  const [failed, awaited] = [['other_check:orders:7.yml'], ['awaited:orders:7.yml']];
  const broken = { conclusion: 'startup_failure' };
  const cases = [
    ['it failed to start', failed, [broken]],
    ['it is queued', awaited, [{ status: 'queued' }]],
    ['it waits for approval', awaited, [{ conclusion: 'action_required' }]],
    ['its next job is not listed yet', awaited, [{}], { conclusion: 'success' }],
    ['it was cancelled between two jobs', failed, [{ conclusion: 'cancelled' }], { conclusion: 'success' }],
    ['its job tells', ['other_check:orders:build'], [{ conclusion: 'failure' }], { conclusion: 'failure' }],
    ['a later run passed', [], [broken, { conclusion: 'success' }]],
    ['a later run was skipped', failed, [broken, { conclusion: 'skipped' }]],
    ['it was skipped', [], [{ conclusion: 'skipped' }]],
  ];
  for (const [when, ids, runs, job] of cases) {
    repo.workflowRuns = runs.map((run, at) => ({ id: at + 1, sha, workflow: 7, ...run }));
    repo.checkRuns = job ? [{ sha, run: 1, name: 'build', ...job }] : [];
    expect(blockerIds(await box.bundle({ pr: true })), when).toEqual(ids);
  }
});

test("a private member's comment is kept as the one, by any token, and a stranger's is never taken", async () => {
  const { box, hub, fake, pull, repo, post } = await proposed();
  fake.person('ana').association = 'CONTRIBUTOR';
  const forged = `${commentMarker('T-1')} READY`;
  repo.comments.push({ id: 1, number: pull.number, body: forged, login: 'stranger' });
  fake.fail({ status: 403 }, { on: /permission/ });
  await post();
  expect((await post()).posts).toMatchObject([{ problem: null }]);
  expect(repo.comments).toHaveLength(2);

  fake.mend();
  fake.appToken = true;
  box.breakGate('unit', 'orders');
  await box.run();
  await post();
  expect(commentsOn(hub, 'acme/orders', pull)).toEqual([forged, expect.stringContaining('NOT READY')]);
  expect(githubViolations(fake.requests.filter(({ path, reply }) => reply && /permission$/.test(path)))).toEqual([]);
});
