import { expect, onTestFinished, test } from 'vitest';
import { tokenOf } from '@/e2e/support/client';
import { BROKEN, blocker, expectReady, LINT, policyFiles, UNIT } from '@/e2e/support/cloned-shop';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { startServer } from '@/e2e/support/server';
import { startTeam } from '@/e2e/support/team';
import { setToggle } from '@/lib/operations/toggles/set';

test('the unchanged demo reaches READY and closes on a team server', async () => {
  const [laptop, box] = [sandbox(), sandbox()];
  expect(await laptop.deck('demo .')).toMatchObject({ code: 0 });
  const remote = box.path('remote.git');
  box.git('.', 'clone', '-q', '--bare', laptop.path('packs'), remote);
  box.git('.', 'clone', '-q', remote, 'collection');
  laptop.git('packs', 'remote', 'add', '-f', 'origin', remote);
  laptop.git('packs', 'branch', '-q', '-u', 'origin/main');
  const where = { vars: { DECK_COLLECTION: box.path('collection'), DECK_STATE: box.path('state') } };
  const server = await startServer(box, where);
  onTestFinished(() => server.stop());
  const token = await tokenOf({ box, where }, 'Lee', 'lead');
  Object.assign(laptop.vars, { DECK_SERVER: server.url, DECK_TOKEN: token });

  for (const line of ['gate run --task SHOP-101 --jobs 2', 'board accept SHOP-101 1', 'board accept SHOP-101 2'])
    expect(await laptop.deck(line), line).toMatchObject({ code: 0 });
  expectReady(await laptop.json('bundle --task SHOP-101'));
  expect(await laptop.deck('board done SHOP-101 --yes')).toMatchObject({ code: 0 });
  expect((await laptop.json('bundle --task SHOP-101')).frozen).toMatchObject({ cause: 'done', forced: null });
}, 300_000);

test('a laptop runs the check that a choice on the server demands for one task', async () => {
  const gates = [LINT, { ...UNIT, when: { unit_tests: 'required' } }];
  const team = await startTeam({ files: policyFiles({ gates, repos: { api: { path: 'api' } } }) });
  onTestFinished(() => team.close());
  const laptop = team.laptop();
  onTestFinished(() => laptop.remove());
  Object.assign(laptop.vars, { DECK_SERVER: team.url, DECK_TOKEN: await tokenOf(team, 'Ana') });
  laptop.initRepos('api');
  laptop.commit('api', 'T-1 Refund', BROKEN);
  await laptop.deck('gate run --task T-1');
  expectReady(await laptop.json('bundle --task T-1'));

  await callIn(team.box, setToggle, { id: 'unit_tests', value: 'required', task: 'T-1' }, team.where);
  const bundle = await laptop.json('bundle --task T-1');
  blocker(bundle, 'missing:unit@api');
  for (const { command } of bundle.verdict.steps) await laptop.deck(command.replace(/^deck /, ''));
  blocker(await laptop.json('bundle --task T-1'), 'failed:unit@api');
});
