import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { gate, SHARED_PACK, shop } from '@/e2e/support/shop';
import { previewChoices } from './batch';
import { listChoices } from './choices';
import { revertToggle, toggleHistory } from './history';
import { toggleMatrix } from './list';
import { setToggle, unsetToggle } from './set';

const FILE = '.deck/choices.yaml';
const workspace = (files = {}) =>
  shop({
    git: false,
    descriptor: { scopes: { front: { repos: ['web'] } } },
    gates: [
      gate('lint'),
      gate('unit', { from_level: 'build', when: { unit_tests: 'required' } }),
      { id: 'cover', once: 'cover ${toggle.coverage_min}' },
    ],
    files,
  });
const preview = (box, id, value, place = {}) =>
  callIn(box, previewChoices, { team: true, changes: [{ id, value }], ...place });
const effects = async (...args) =>
  (await preview(...args)).gates.map(({ gate, change, repos, only }) =>
    [gate, change, ...repos, only].filter(Boolean).join(' '),
  );

test('a preview has the diff that saving makes, and writes nothing', async () => {
  const box = workspace();
  const before = box.read(FILE);
  const { diff } = await preview(box, 'gate_level', 'static');
  expect(diff).toContain('-  gate_level: build\n+  gate_level: static\n');
  await preview(box, 'gate_level', 'static', { team: false, task: 'T-1' });
  expect([box.read(FILE), box.exists('.deck/state'), box.exists('.deck/deck.db')]).toEqual([before, false, false]);
});

test('a preview plans the gates with the edited text', async () => {
  const box = workspace({
    [FILE]: 'values: { gate_level: build }\nrepos: { docs: { unit_tests: required }, schema: { unit_tests: off } }\n',
  });
  expect(await effects(box, 'unit_tests', 'required')).toEqual(['unit starts orders web']);
  expect(await effects(box, 'unit_tests', 'required', { at: 'front' })).toEqual(['unit starts web']);
  expect(await effects(box, 'unit_tests', null, { at: 'docs' })).toEqual(['unit stops docs']);
  expect(await effects(box, 'gate_level', 'static', { team: false, task: 'T-1' })).toEqual(['unit stops docs']);
  expect(await effects(box, 'profile', 'guided')).toEqual(['unit starts orders web']);
  expect(await effects(box, 'coverage_min', '80')).toEqual(['cover command']);
  expect(await effects(box, 'changelog', 'bump')).toEqual([]);
  expect((await preview(box, 'gate_level', 'ask')).problems[0].message).toContain('open question');
});

test("a preview sees past this machine's choice and into scopes, and admits what it cannot plan", async () => {
  const box = workspace({
    '.deck/toggles.yaml': 'values: { unit_tests: off }',
    'packs/_workspaces/all/front/config/gates.yaml':
      'gates: [{ id: notes, per_repo: "true", when: { changelog: bump } }]',
  });
  expect((await preview(box, 'unit_tests', 'required', { at: 'workspace' })).changes[0].shadowed).toBe(true);
  expect(await effects(box, 'unit_tests', 'required')).toEqual([
    expect.stringMatching(/^unit starts .* where only the team's/),
  ]);
  expect(await effects(box, 'changelog', 'bump')).toEqual(['notes starts web under the scope front']);
  box.write({ [`${SHARED_PACK}/config/gates.yaml`]: 'gates: [' });
  expect(await preview(box, 'changelog', 'bump')).toMatchObject({ gates: null, problems: [{ source: { line: 1 } }] });
});

test('an older view never undoes a newer edit of its entry, and other entries are no conflict', async () => {
  const box = workspace();
  const [{ revision: seen }] = (await callIn(box, listChoices, { id: 'gate_level' })).choices;
  const write = { id: 'gate_level', team: true, seen };
  const edited = 'values:\n  gate_level: build\nreasons:\n  gate_level: By hand\n';
  box.write({ [FILE]: edited });
  await expect(callIn(box, setToggle, { ...write, value: 'static' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(callIn(box, unsetToggle, write)).rejects.toThrow('By hand');
  expect(box.read(FILE)).toBe(edited);
  box.write({ [FILE]: '# Ours\nvalues:\n  changelog: bump\n  gate_level: "build"\n' });
  expect((await callIn(box, setToggle, { ...write, value: 'static' })).after.value).toBe('static');
});

test('of writers that saw the same entry at once, one wins', async () => {
  const box = workspace();
  const results = await Promise.allSettled(
    ['10', '20', '30', '40'].map((value) =>
      callIn(box, setToggle, { id: 'coverage_min', value, team: true, seen: 'none' }),
    ),
  );
  expect(results.map((result) => result.reason?.code ?? 'saved').sort()).toEqual([
    'conflict',
    'conflict',
    'conflict',
    'saved',
  ]);
});

test('history holds each real change, and revert puts back value and reason', async () => {
  const box = workspace();
  const entry = { id: 'changelog', task: 'fix/a' };
  await callIn(box, setToggle, { ...entry, value: 'bump', why: 'A library' });
  await callIn(box, setToggle, { ...entry, value: 'bump', why: 'A library' });
  await callIn(box, setToggle, { ...entry, value: 'bumb' }).catch(() => {});
  await callIn(box, unsetToggle, { ...entry, why: 'Not now' });
  const { changes } = await callIn(box, toggleHistory, { id: 'changelog' });
  expect(changes).toMatchObject([
    { who: 'Ada', task: 'fix/a', before: { value: 'bump' }, after: { value: null }, why: 'Not now' },
    { before: { value: null }, after: { value: 'bump' }, why: 'A library' },
  ]);
  expect((await callIn(box, toggleHistory, { limit: 1 })).next).toBe(changes[0].change);
  const revert = ({ change }) => callIn(box, revertToggle, { id: 'changelog', change });
  await expect(revert(changes[1])).rejects.toThrow('meanwhile');
  expect((await revert(changes[0])).after).toEqual({ value: 'bump', reason: 'A library' });
  expect((await callIn(box, listChoices, { id: 'changelog' })).choices).toMatchObject([
    { name: 'fix/a', standing: 'elsewhere', by: { who: 'Ada' } },
  ]);
  expect((await revert(changes[1])).after.value).toBeNull();
});

test('nobody is named as the author of an edit by hand', async () => {
  const box = workspace();
  await callIn(box, setToggle, { id: 'gate_level', value: 'static', team: true });
  box.write({ [FILE]: 'values: { gate_level: deploy }' });
  expect((await callIn(box, listChoices)).choices).toMatchObject([{ value: 'deploy', standing: 'wins', by: null }]);
});

test('the matrix leads with the repositories that have choices of their own', async () => {
  const { repos, toggles } = await callIn(
    workspace({ [FILE]: 'repos: { web: { gate_level: static } }' }),
    toggleMatrix,
  );
  expect(repos).toEqual(['web', 'schema', 'orders', 'docs']);
  expect(toggles[0].settings.map(({ value }) => value)).toEqual(['static', 'deploy', 'deploy', 'deploy']);
});
