import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';

test("the scaffold's examples validate, run and are reviewed", async () => {
  const box = sandbox({
    '.deck/workspace.yaml': 'packs_root: packs\nrepos: { orders: { path: orders } }\n',
    'packs/_workspaces/all/default/.keep': '',
    'orders/Makefile': '',
    'bin/make': '#!/bin/sh\necho "covered: 81.5%"\n',
  });
  chmodSync(box.path('bin/make'), 0o755);
  box.initRepos('orders');
  const { path, files } = await box.json('pack new orders', { cwd: 'packs' });
  for (const { file } of files.filter((each) => each.file.endsWith('.yaml'))) {
    box.write({ [file]: box.read(file).replace(/^( +)# /gm, '$1') });
  }
  expect(await box.json('pack validate', { cwd: path })).toEqual({ pack: path, valid: true, errors: [], warnings: [] });
  const run = await box.deck('gate run --task T-1 --level build', {
    vars: { PATH: `${box.path('bin')}:${box.vars.PATH}` },
  });
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('81.5') });
  expect(await box.json('pack list')).toEqual([box.path('packs/_workspaces/all/default'), path]);
  expect(await box.json('pack review')).toMatchObject({
    packs: [
      {},
      {
        pack: 'orders',
        path,
        scope: null,
        rules: 0,
        skills: 0,
        toggles: 2,
        gates: 1,
        always_on_chars: 0,
        findings: [],
      },
    ],
    gate_history: { unit: { runs: 1, caught: 0, skipped: 0 } },
  });
  box.write({ [`${path}/rules/ui.md`]: 'Never import from `ui/`.' });
  expect(await box.deck('pack review')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('hint: rules/ui.md'),
  });
  expect((await box.deck('pack validate orders')).code).toBe(1);
});

test('vendoring has its flags, JSON keys and exit codes, outside any workspace', async () => {
  const box = sandbox({ 'kit/config/detect.yaml': '', 'up/skills/a/SKILL.md': 'A', 'up/skills/b/SKILL.md': 'B' });
  box.initRepos('up');
  const inPack = { cwd: 'kit' };
  expect((await box.deck('pack add ../up --skills a b', inPack)).stdout).toMatch(/would add +skills\/b.*Add --yes/s);
  const { commit } = await box.json('pack add ./up --into kit --all --ref main --yes');
  const next = box.commit('up', 'Next', { 'skills/a/SKILL.md': 'A2' });
  const checked = await box.deck('pack update a --check --json --timeout 30', inPack);
  expect([checked.code, JSON.parse(checked.stdout)]).toMatchObject([
    1,
    {
      pack: box.path('kit'),
      applied: false,
      artifacts: [
        {
          path: 'skills/a',
          source: '../up',
          ref: 'main',
          state: 'upstream',
          meaning: expect.any(String),
          taken_commit: commit,
          source_commit: next,
          applied: false,
          why: expect.any(String),
        },
      ],
    },
  ]);
  expect(await box.deck('pack update --yes', inPack)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/updated +skills\/a/),
  });
  expect((await box.deck('pack sources --vendored', inPack)).stdout).toContain(next.slice(0, 10));
  expect(await box.deck('pack update nothing', inPack)).toMatchObject({ code: 1, stdout: '' });
});
