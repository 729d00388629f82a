import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { Knowledge } from '@/lib/engine/knowledge';
import { doctor } from '@/lib/operations/doctor/check';
import { unreadDemands } from './unread';

const LAYER = 'packs/_workspaces/shop/default';
const [DESCRIPTOR, GATES, CHOICES] = ['workspace.yaml', 'config/gates.yaml', 'choices.yaml'].map(
  (name) => `${LAYER}/${name}`,
);
const REPOS = 'repos:\n  mailer: { path: mailer }\n  api: { path: api, test: make }\n';
const GATE = 'gates:\n  - { id: more, per_repo: "false" }\n';
const DEMAND = 'values: { evidence_from: ci }\n';
const gates = (...entries) => `gates:\n${entries.map((entry) => `  - { ${entry} }\n`).join('')}`;

const shop = (files) =>
  sandbox({
    '.deck/machine.yaml': `descriptor: ${DESCRIPTOR}\n`,
    '.deck/toggles.yaml': '',
    [DESCRIPTOR]: REPOS,
    ...files,
  });
const unread = (box) => unreadDemands(new Knowledge(box.env()));

const UNREAD = [
  ...['config/gates.yml', 'config/Gates.yaml', 'config/gate.yaml', 'config/gates.yaml.txt', 'gates.yaml'].map(
    (name) => [`${LAYER}/${name}`, GATE],
  ),
  ...['configs/gates.yaml', 'config/more-checks.yaml', 'config/gates/unit.yaml'].map((name) => [
    `${LAYER}/${name}`,
    GATE,
  ]),
  [`${LAYER}/config/gates.json`, '{ "gates": [{ "id": "a", "once": "false" }] }'],
  ['packs/config/gates.yaml', GATE],
  ['packs/_workspaces/shop/gates.yaml', GATE],
  ['packs/_repos/mailer/gates.yaml', GATE],
  ['.deck/gates.yaml', GATE],
  [`${LAYER}/config/toggles.yml`, 'toggles:\n  - { id: gate_level, default: deploy, overrides: true }\n'],
  ...['choices.yml', 'config/choices.yaml', 'toggles.yaml', 'config/toggles.yaml'].map((name) => [
    `${LAYER}/${name}`,
    DEMAND,
  ]),
  ['packs/_workspaces/all/default/choices.yaml', DEMAND],
  ['.deck/choices.yaml', DEMAND],
  ...['_repos/Mailer', '_repos/mailr', '_repos/a/b/mailer', '_workspaces/shop/Default', '_workspaces/shop/gone'].map(
    (dir) => [`packs/${dir}/config/gates.yaml`, GATE, `packs/${dir}`],
  ),
  ['packs/_workspaces/Shop/default/config/gates.yaml', GATE, 'packs/_workspaces/Shop'],
  ['packs/_repo/mailer/config/gates.yaml', GATE, 'packs/_repo'],
  [GATES, GATE.replace('gates', 'gate')],
  [GATES, GATE.replace('gates', 'checks')],
  ...['once: b', 'only_repo: [api]', 'from-level: build', 'only_repos: [apis]'].map((key) => [
    GATES,
    gates(`id: a, per_repo: a, ${key}`),
  ]),
  ...['repo.tset', 'workspace.test', 'toggle.test', 'rep.test'].map((name) => [
    GATES,
    gates(`id: a, per_repo: "\${${name}}"`),
  ]),
  [GATES, gates('id: a, per_repo: a', 'id: a, once: b, overrides: true')],
  ...['impact: [api]', 'couple: [api]', 'couples: [apis]', 'gates: [a]', 'unit_tests: required'].map((key) => [
    DESCRIPTOR,
    REPOS.replace('path: mailer', `path: mailer, ${key}`),
  ]),
  [DESCRIPTOR, `${REPOS}pack: [more]\n`],
  ...[
    'evidence_from: ci',
    'value: { evidence_from: ci }',
    'toggles: { evidence_from: ci }',
    'values: { evidence_form: ci }',
    'values: { evidence_from: CI }',
    'repos: { Mailer: { unit_tests: required } }',
    'repos: { api: { values: {}, unit_tests: required } }',
    'scopes: { gone: { values: { unit_tests: required } } }',
  ].map((text) => [CHOICES, text]),
  [`${LAYER}/config/profiles.yaml`, 'profiles: { standard: { values: { unit_test: required } } }'],
];

test.each(UNREAD)('%s with %j is one unread demand, and a problem for the doctor', async (file, text, at = file) => {
  const box = shop({ [file]: text });
  const found = { source: expect.objectContaining({ file: box.path(at) }) };
  expect(unread(box)).toMatchObject([found]);
  const { areas } = await callIn(box, doctor);
  const problems = areas.flatMap(({ id, findings }) => (id === 'repositories' ? [] : findings));
  expect(problems.filter(({ level }) => level === 'problem')).toContainEqual(expect.objectContaining(found));
});

test('a repository that misspells the key which a gate runs is named', () => {
  const box = shop({
    [GATES]: gates('id: a, per_repo: "${repo.test}"'),
    [DESCRIPTOR]: REPOS.replace('path: mailer', 'path: mailer, tests: make'),
  });
  expect(unread(box)).toMatchObject([
    { message: expect.stringContaining('does not run in mailer'), source: { line: 2 } },
  ]);
});

test('following the next step clears it', () => {
  const box = shop({ [`${LAYER}/config/gates.yml`]: GATE });
  const [{ next, source }] = unread(box);
  renameSync(source.file, /^Move it to (.*), or/.exec(next)[1]);
  expect(unread(box)).toEqual([]);
});

test('what a team rightly keeps in its collection is no unread demand', () => {
  const box = shop({
    [DESCRIPTOR]: `${REPOS.replace('test: make', 'test: make, lint: "", impact: high, owner: ada')}scopes:\n  mail: { repos: [mailer] }\n`,
    [GATES]: `shared: &shared { per_repo: make }\n${gates(
      'id: a, <<: *shared, owner: ada, titel: A',
      'id: b, once: b',
      'id: b, per_repo: "${repo.test}", overrides: true',
      'id: c, per_repo: "${repo.lint}"',
      'id: c, per_repo: "", once: "echo ${repo.impact}", overrides: true',
      'id: d, per_repo: "${repo.lint}", only_repos: [api, mailers]',
    )}`,
    [CHOICES]: 'owner: ada\nvalues: { evidence_from: ci, pace: quick }\n',
    [`${LAYER}/config/gates.yml`]: '# gates:\n#   - { id: a, once: a }\n',
    [`${LAYER}/config/gates.yaml.bak`]: GATE,
    [`${LAYER}/scripts/gates.sh`]: 'once=1',
    [`${LAYER}/templates/workspace/toggles.yaml`]: DEMAND,
    'packs/_workspaces/shop/mail/config/toggles.yaml': 'toggles:\n  - { id: pace, values: [quick, slow] }\n',
    'packs/_workspaces/shops/default/workspace.yaml': 'repos: { mailers: { path: m } }\n',
    'packs/_workspaces/shops/default/choices.yaml': DEMAND,
    ...Object.fromEntries(
      ['_workspaces/shops/default', '_workspaces/all/theirs', '_repos/mailers', '_repos/app', '_repos/ledger'].map(
        (dir) => [`packs/${dir}/config/gates.yaml`, GATE],
      ),
    ),
  });
  expect(unread(box)).toEqual([]);
});
