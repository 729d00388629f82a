import { extract } from 'tar';
import { expect, test } from 'vitest';
import { expectSound, queryFile } from '@/e2e/support/faults';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { listTokens } from '@/lib/operations/accounts/tokens';
import { listActivity } from '@/lib/operations/activity/list';
import { showRevision } from '@/lib/operations/bundles/revisions';
import { listShares } from '@/lib/operations/bundles/shares';
import { showBundle } from '@/lib/operations/bundles/show';
import { listConsultations } from '@/lib/operations/consultations/show';
import { listCosts } from '@/lib/operations/cost/records';
import { runGates } from '@/lib/operations/gates/run';
import { listMetrics } from '@/lib/operations/metrics/list';
import { listMounts } from '@/lib/operations/mounts/list';
import { listChannels } from '@/lib/operations/notifications/channels';
import { listRuns, showRun } from '@/lib/operations/runs/show';
import { getToggle } from '@/lib/operations/toggles/get';

// scripts/make-fixture.mjs made the archive. It stands for what users have stored: mend deck, never the archive.
test('a workspace and database of format 1 open whole, and their waivers still hold', async () => {
  const box = sandbox();
  await extract({ file: `${PACKAGE_ROOT}/e2e/fixtures/format-1.tar.gz`, cwd: box.root });
  const [db, manifest] = [box.path('.deck/deck.db'), '.deck/mounts/SHOP-102.json'];
  // The fixture was made by a deck that was installed elsewhere.
  const made = JSON.parse(box.read('fixture.json'));
  box.write({ [manifest]: box.read(manifest).replaceAll(made.deck, PACKAGE_ROOT) });
  const tables = queryFile(db, "select name from sqlite_master where type = 'table' and name not like 'sqlite%'");
  const counts = () =>
    Object.fromEntries(tables.map((name) => [name, queryFile(db, `select count(*) from "${name}"`)]));
  const stored = counts();
  const call = (operation, input = {}) => callIn(box, operation, input);

  const { runs } = await call(listRuns);
  expect(counts()).toEqual(stored);
  expectSound(db);
  for (const { id } of runs) expect((await call(showRun, { id })).id).toBe(id);
  expect(runs.map(({ status }) => status).sort()).toEqual(['failed', ...Array(6).fill('passed')]);

  expect((await call(listActivity)).entries[0]).toMatchObject({ actor: 'Ada', reason: 'Not on this laptop' });
  expect((await call(listMetrics)).series).toHaveLength(5);

  const verdictOf = async (task) => {
    const { state, blockers } = (await call(showBundle, { task })).verdict;
    return [state, blockers[0]?.id];
  };
  // These passes were earned under a shell that let failures through.
  expect(await verdictOf('SHOP-101')).toEqual(['not_ready', 'stale:syntax@schema']);
  expect(await verdictOf('SHOP-102')).toEqual(['not_ready', 'stale:syntax@payments']);
  await call(runGates, { task: 'SHOP-100', level: 'static' });
  expect((await call(showBundle, { task: 'SHOP-100' })).verdict.waivers).toMatchObject([
    { blocker: 'level', actor: 'Ada' },
  ]);
  expect(await call(showBundle, { task: 'SHOP-98' })).toMatchObject({
    frozen: { cause: 'done' },
    verdict: { state: 'ready' },
  });
  expect(await verdictOf('SHOP-100')).toEqual(['ready_with_waivers', undefined]);
  for (const task of ['SHOP-101', 'SHOP-103']) await call(runGates, { task, stale: true });
  expect(await verdictOf('SHOP-101')).toEqual(['ready', undefined]);
  expect(await verdictOf('SHOP-102')).toEqual(['not_ready', 'mounted:laptop']);
  expect(await verdictOf('SHOP-103')).toEqual(['not_ready', 'failed:unit@search']);

  expect(await call(showRevision, { task: 'SHOP-101', number: 1 })).toMatchObject({ state: 'ready' });
  expect(await call(listConsultations, { status: 'all' })).toHaveLength(5);

  expect(await call(getToggle, { id: 'ai_assist' })).toMatchObject({ value: 'off', layer: 'task' });

  expect((await call(listCosts)).tasks).toHaveLength(4);
  expect(await call(listMounts)).toMatchObject([{ task: 'SHOP-102', mounted: ['payments'] }]);
  expect((await call(listTokens)).tokens).toMatchObject([{ owner: 'Grace', role: 'viewer' }]);
  expect((await call(listChannels)).channels).toMatchObject([{ name: 'team', paused: true }]);
  expect((await call(listShares)).shares).toMatchObject([{ task: 'SHOP-101', note: 'Audit' }]);
});
