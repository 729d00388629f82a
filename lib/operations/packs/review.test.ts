import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { reviewPacks, showPack, validatePack } from './review';

const repos = { orders: { path: 'orders' }, web: { path: 'web' } };
const noted = ({ findings }) =>
  findings.map(({ level, kind, source }) => `${level} ${kind} ${source.file.split('/').at(-1)}`);

test('history counts runs, tells failed from blocked, and gives each pack its own', async () => {
  const box = shop({
    repos,
    gates: [
      gate('lint'),
      gate('quiet'),
      gate('smoke', { from_level: 'deploy' }),
      { id: 'broken', from_level: 'build', once: './absent.sh' },
    ],
    files: Object.fromEntries(
      ['orders', 'web'].map((repo) => [`packs/_repos/${repo}/config/gates.yaml`, stringify({ gates: [gate('own')] })]),
    ),
  });
  const fresh = await callIn(box, reviewPacks);
  expect([fresh.gate_history, fresh.packs[0].history, fresh.packs[0].findings]).toMatchObject([
    {},
    { runs: 0, mean_seconds: null },
    [{ level: 'error', message: expect.stringContaining('./absent.sh does not exist') }],
  ]);

  for (let count = 0; count < 4; count++) await box.run();
  await box.run({ only: ['lint'] });
  expect((await callIn(box, reviewPacks)).packs[0].findings.slice(1).map(({ message }) => message)).toEqual([
    'The gate lint has caught nothing in 5 runs.',
    'The gate smoke was skipped 4 times, and never ran.',
  ]);
  for (const [id, repo] of [
    ['lint', 'orders'],
    ['lint', 'web'],
    ['own', 'web'],
  ])
    box.breakGate(id, repo);
  await box.run({ keep_going: true, task: 'T-2' });
  const { gate_history, packs } = await callIn(box, reviewPacks);
  expect(gate_history).toMatchObject({
    lint: {
      runs: 6,
      caught: 1,
      blocked: 0,
      skipped: 0,
      mean_seconds: expect.any(Number),
      last_failure: { task: 'T-2', check: expect.stringMatching(/^lint@/) },
    },
    quiet: { runs: 5, caught: 0, skipped: 0 },
    smoke: { runs: 0, skipped: 5, mean_seconds: null },
    broken: { runs: 5, caught: 5, blocked: 5, last_failure: null },
  });
  expect(packs.slice(1)).toMatchObject([
    { pack: 'orders', history: { caught: 0 } },
    { pack: 'web', history: { caught: 1 } },
  ]);
});

test('rules and toggles get findings, and guesses are hints', async () => {
  const rules = {
    'always.md': '\ufeff# Be kind\r\n',
    'braces.md': '---\r\npaths: ["**/*.{md,txt}"]\r\n---\r\nSee `ui/` for the parts. Do not rush.',
    'dead.md': '---\rpaths: ["src/**/*.go"]\r---\rx',
    'imports.md': '---\npaths: ["web/*"]\n---\nNo imports from `ui/`.',
    'lint.md': '---\npaths: ["*.md"]\n---\nRun `npx eslint --fix src` first.',
    'other.md': '---\npaths: ["*.md"]\n---\nStart it with `npx vite`.',
  };
  const toggles = [
    { id: 'one', values: ['a'], default: 'ask' },
    { id: 'fixed', values: ['a', 'b'], default: 'a' },
    { id: 'open', type: 'bool', default: 'ask' },
    { id: 'silent', values: ['a'], default: 'a', askable: false },
  ];
  const box = shop({
    repos,
    gates: [{ id: 'lint', per_repo: 'cd . && npx eslint .' }],
    files: {
      ...Object.fromEntries(Object.entries(rules).map(([name, text]) => [`${SHARED_PACK}/rules/${name}`, text])),
      [`${SHARED_PACK}/skills/ab/SKILL.md`]: '---\ndescription: Four\n---\nA long body that loads on use.',
      [`${SHARED_PACK}/config/toggles.yaml`]: stringify({ toggles }),
    },
  });
  const [pack] = (await callIn(box, reviewPacks)).packs;
  expect(pack).toMatchObject({ rules: 6, skills: 1, toggles: 4, always_on_chars: '# Be kindabFour'.length });
  expect(noted(pack).filter((note) => !note.includes(' invalid '))).toEqual([
    'finding toggle_no_choice toggles.yaml',
    'finding toggle_never_asked toggles.yaml',
    'finding rule_matches_nothing dead.md',
    'hint rule_could_be_gate imports.md',
    'hint rule_repeats_gate lint.md',
  ]);
  rmSync(box.path('orders'), { recursive: true });
  expect(noted((await callIn(box, reviewPacks)).packs[0])).toContain('unchecked rule_matches_nothing dead.md');
});

test('a broken file and a link out of the pack leave the rest readable', async () => {
  const box = shop({
    repos,
    git: false,
    files: {
      'packs/_repos/web/config/gates.yaml': 'gates: 1',
      'packs/_repos/web/rules/a.md': 'A',
      'secret.md': 'hush',
    },
  });
  symlinkSync(box.path('secret.md'), box.path('packs/_repos/web/rules/leak.md'));
  symlinkSync('.', box.path('packs/_repos/web/rules/loop'));
  expect(await callIn(box, reviewPacks)).toMatchObject({
    overlaid: null,
    packs: [{ gates: 2 }, { gates: null, rules: 1 }],
  });
  const shown = await callIn(box, showPack, { id: 'web' });
  expect(noted(shown.summary)).toEqual(['error invalid gates.yaml', 'unchecked unread leak.md']);
  expect(JSON.stringify(shown)).not.toContain('hush');
});

test('packs that share a name each have an id, and deck:foundations loads by name', async () => {
  const box = shop({
    git: false,
    descriptor: { packs_root: ['packs', 'more'], packs: ['deck:foundations'] },
    files: { 'more/_workspaces/all/default/rules/a.md': 'A' },
  });
  const { packs } = await callIn(box, reviewPacks);
  expect(packs).toMatchObject([
    { id: 'foundations', rules: 8, findings: [] },
    { id: 'all/default' },
    { id: 'all/default~2' },
  ]);
  expect((await callIn(box, showPack, { id: 'all/default~2' })).documents).toHaveLength(1);
});

test.each([
  [{ 'README.md': '' }, ['This folder has no config folder.']],
  [{ 'config/gates.yaml': 'gates: [{ id: a, overrides: true, timeout: 5 }]' }, []],
  [
    { 'config/gates.yaml': 'gates: [{ id: a }, { id: a, once: x }]' },
    ['The gate a has no command.', 'The gate a stands twice.'],
  ],
  [
    { 'config/gates.yaml': 'gates: [{ once: x }]', '.claude-plugin/plugin.json': '{' },
    ['not valid JSON', '"gates.0.id" is missing'],
  ],
  [
    { 'config/toggles.yaml': 'toggles: [{ id: a }, { id: a }]', '.claude-plugin/plugin.json': '{}' },
    ['has no name', 'stands twice'],
  ],
])('validate: %j', async (files, errors) => {
  const answer = await callIn(sandbox(files), validatePack);
  expect(answer.errors.map(({ message }) => message)).toEqual(errors.map((text) => expect.stringContaining(text)));
  expect(answer.valid).toBe(errors.length === 0);
  if (answer.valid) expect(answer.warnings).toHaveLength(3);
});
