import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { repoGates } from './repo';

const SHOP = {
  '.deck/workspace.yaml':
    'packs_root: packs\nrepos:\n  api: { path: api }\n  suite: { path: suite, downstream: true }\n',
  'packs/_workspaces/all/default/config/gates.yaml': 'gates:\n  - { id: unit, from_level: build, per_repo: make }\n',
};

test('says why a gate would not run here', async () => {
  const box = sandbox(SHOP);
  const low = await callIn(box, repoGates, { repo: 'api' }, { vars: { DECK_GATE_LEVEL: 'static' } });
  expect(low.gates).toMatchObject([{ status: 'skipped', reason: expect.stringContaining('above the level static') }]);
  const downstream = await callIn(box, repoGates, { repo: 'suite' });
  expect(downstream.gates).toMatchObject([{ status: 'skipped', reason: expect.stringContaining('downstream') }]);
});

test('lists the gates while the level is an open question', async () => {
  const answer = await callIn(sandbox(SHOP), repoGates, { repo: 'api' }, { vars: { DECK_GATE_LEVEL: 'ask' } });
  expect(answer).toMatchObject({ level: null, gates: [{ id: 'unit', status: null }] });
});

test('a missing collection is a problem, and not just an empty list', async () => {
  const box = sandbox({ '.deck/workspace.yaml': SHOP['.deck/workspace.yaml'] });
  expect((await callIn(box, repoGates, { repo: 'api' })).problems).toHaveLength(1);
});
