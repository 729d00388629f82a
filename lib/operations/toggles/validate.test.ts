import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { packagePath } from '@/lib/system/package';
import { explainToggle } from './explain';
import { checkToggles } from './list';
import { setToggle } from './set';

const SOUND = {
  id: 'pace',
  group: 'quality',
  values: ['slow', 'fast'],
  default: 'slow',
  question: { header: 'Pace', options: [{ value: 'slow' }, { value: 'fast' }] },
};
const catalog = (change, pack = SHARED_PACK) => ({
  [`${pack}/config/toggles.yaml`]: JSON.stringify({ toggles: [{ ...SOUND, ...change }] }),
});
const machine = (text) => ({ '.deck/toggles.yaml': text });
const workspace = (options) => shop({ git: false, descriptor: { scopes: { front: { repos: ['web'] } } }, ...options });
const CLEAN = { ok: true, errors: [], warnings: [] };

test.each([
  ['declared twice', catalog({ id: 'changelog' })],
  ['Unknown group', catalog({ group: 'qualty' })],
  ['no group', catalog({ group: undefined })],
  ['Unknown stage', catalog({ stage: 'ship' })],
  ['Unknown toggle "speed"', catalog({ depends_on: { speed: 'high' } })],
  ['depends_on is wrong', catalog({ depends_on: { unit_tests: 'always' } })],
  ['has no question', catalog({ question: undefined })],
  ['too long', catalog({ question: { ...SOUND.question, header: 'Thirteen long' } })],
  ['5 answers', catalog({ values: ['slow', 'fast', 'a', 'b', 'c'] })],
  ['cannot default to ask', catalog({ group: 'security', default: 'ask' })],
  ['default is wrong', catalog({ default: 'quick' })],
  [
    'The profile mine',
    { [`${SHARED_PACK}/config/profiles.yaml`]: 'profiles: { mine: { values: { changelog: no } } }' },
  ],
  ['not a value of changelog', machine('repos: { web: { changelog: always } }')],
  ['Unknown toggle "pace"', machine('reasons: { pace: Why not }')],
  ['Unknown toggle "pace"', { '.deck/state/toggles-T-9.yaml': 'values: { pace: fast }' }],
  ['is not declared', machine('scopes: { back: { values: { changelog: bump } } }')],
  ['not under "values"', machine('scopes: { front: { gate_level: build } }')],
  ['not a value of profile', machine('scopes: { front: { profile: quick } }')],
  ['not valid YAML', machine('values: [')],
])('an error: %s', async (words, files) => {
  expect(await callIn(workspace({ files }), checkToggles)).toMatchObject({
    ok: false,
    errors: [{ message: expect.stringContaining(words), source: { line: 1 } }],
  });
});

test.each([
  ['over 5 words', catalog({ question: { options: [{ value: 'slow', label: 'a b c d e f' }, { value: 'fast' }] } })],
  ['has no option', catalog({ question: { options: [{ value: 'slow' }] } })],
  ['does not read the key', catalog({ stagee: 'plan' })],
  ['no value', machine('reasons: { changelog: A library }')],
  ['not read from here', machine('values: { profile: guided }')],
  ["team's choices only", machine('values: { min_gate_level: build }')],
])('a warning, fatal only when strict: %s', async (words, files) => {
  const box = workspace({ files });
  expect(await callIn(box, checkToggles)).toMatchObject({
    ok: true,
    warnings: [{ message: expect.stringContaining(words) }],
  });
  expect((await callIn(box, checkToggles, { strict: true })).ok).toBe(false);
});

test("a scope's own toggle can be set at that scope, and is valid there", async () => {
  const box = workspace({ files: catalog({}, 'packs/_workspaces/all/front') });
  await callIn(box, setToggle, { id: 'pace', value: 'fast', at: 'scope:front', team: true });
  expect(await callIn(box, checkToggles)).toMatchObject(CLEAN);
});

test('a value without a command is reported, and a lone switch is not', async () => {
  const box = workspace({
    gates: [gate('send', { when: { push_policy: 'review' } }), gate('unit', { when: { unit_tests: 'required' } })],
  });
  expect((await callIn(box, checkToggles)).warnings).toMatchObject([
    { message: expect.stringContaining('push_policy: No gate serves the value "draft"') },
  ]);
  expect((await callIn(box, setToggle, { id: 'push_policy', value: 'draft' })).unserved).toBe(true);
  box.setGates([
    gate('send', { when: { push_policy: 'review' } }),
    { id: 'draft', once: 'push --draft', when: { push_policy: 'draft' } },
  ]);
  expect(await callIn(box, checkToggles)).toMatchObject(CLEAN);
  expect((await callIn(box, explainToggle, { id: 'push_policy' })).gates[1]).toMatchObject({
    values: ['draft'],
    command: 'push --draft',
  });
  box.setGates(['fast', 'full'].map((mode) => gate(mode, { when: { deploy_mode: mode } })));
  expect((await callIn(box, checkToggles)).warnings).toMatchObject([
    { message: expect.stringContaining('"packaged"') },
  ]);
});

test.each([
  ['packs/demo/shop/packs', 'shop'],
  ['collection', 'deck'],
])('%s passes strictly, and the core with it', async (collection, name) => {
  const box = sandbox({
    ...machine(''),
    '.deck/machine.yaml': `descriptor: packs/_workspaces/${name}/default/workspace.yaml\n`,
  });
  cpSync(packagePath(collection), box.path('packs'), { recursive: true });
  expect(await callIn(box, checkToggles, { strict: true })).toMatchObject(CLEAN);
  expect((await callIn(box, explainToggle, { id: 'gate_level' })).setting.team).toBe(true);
});
