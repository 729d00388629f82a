import { chmodSync, renameSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { HOST, startHub } from '@/e2e/support/hub';
import { TEAM_FILES, TEAM_LAYER, teamHost } from '@/e2e/support/team';
import { LockedClone } from '@/lib/engine/hosting/locked-clone';
import { Knowledge } from '@/lib/engine/knowledge';
import { claimTask } from '@/lib/operations/board/claim';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { doctor } from '@/lib/operations/doctor/check';
import { addEdge } from '@/lib/operations/graph/edges';
import { listChoices } from '@/lib/operations/toggles/choices';
import { getToggle } from '@/lib/operations/toggles/get';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';
import { fetchCollection, setAsideEdits, showCollection } from './collection';

const [CHOICES, DESCRIPTOR] = [`${TEAM_LAYER}/choices.yaml`, `${TEAM_LAYER}/workspace.yaml`];

function server(options = {}) {
  const host = teamHost(options);
  onTestFinished(() => host.remove());
  const warnings = [];
  async function as(name, operation, input = {}) {
    const context = createContext(host.box.env(host.where), { name, email: `${name}@example.com`, role: 'lead' });
    return call(operation, context, input).finally(() => warnings.push(...context.knowledge.warnings));
  }
  return {
    ...host,
    as,
    warnings,
    set: (id, value, name = 'Lee') => as(name, setToggle, { id, value, at: 'workspace', team: true, why: 'Agreed' }),
    value: async (id) => (await callIn(host.box, getToggle, { id }, host.where)).value,
    onRemote: (...args) => host.box.git(host.remote, ...args),
    async offline(work) {
      renameSync(host.remote, `${host.remote}.away`);
      await work().finally(() => renameSync(`${host.remote}.away`, host.remote));
    },
  };
}

test('each edit is a commit by its person, on top of what the team has pushed', async () => {
  const { box, clone, push, as, set, onRemote } = server();
  push({ 'notes.md': 'Ours\n' }, 'Add notes');
  await Promise.all([set('changelog', 'bump'), as('Mo', addEdge, { from: 'lib', to: 'web' })]);
  await as('Ana', claimTask, { id: 'T-1' });
  const log = onRemote('log', '--format=%an <%ae>').split('\n');
  expect(log.slice(0, 3).toSorted()).toEqual(['Ana <Ana@example.com>', 'Lee <Lee@example.com>', 'Mo <Mo@example.com>']);
  expect(onRemote('log', '-1', '--format=%B', '--', CHOICES)).toMatch(/changelog.*bump.*Agreed/s);
  expect([box.git(clone, 'status', '--porcelain'), box.read(`${clone}/notes.md`)]).toEqual(['', 'Ours\n']);
});

test('an edit waits while the remote is away, and is replayed on what came meanwhile', async () => {
  const { push, as, set, value, warnings, offline, onRemote } = server();
  await offline(() => set('changelog', 'bump'));
  expect(warnings[0].message).toContain('not pushed');
  expect(await value('changelog')).toBe('bump');
  push({ 'notes.md': 'Ours\n' }, 'Add notes');
  expect(await as('Lee', fetchCollection)).toMatchObject({ trouble: null, waiting: [], behind: 0 });
  expect(onRemote('log', '--format=%an')).toBe('Lee\nAda\nAda');
});

test('a conflict is shown and forces nothing; set aside, the edit is kept on a branch', async () => {
  const { push, as, set, value, offline, onRemote } = server();
  await offline(() => set('gate_level', 'static'));
  const theirs = push({ [CHOICES]: TEAM_FILES[CHOICES].replace('build', 'behavior') });
  const stuck = await as('Lee', fetchCollection);
  expect(stuck).toMatchObject({ trouble: { kind: 'conflict' }, can_set_aside: true, behind: 1 });
  expect([onRemote('rev-parse', 'main'), await value('gate_level')]).toEqual([theirs, 'static']);
  const area = (await as('Lee', doctor)).areas.find(({ id }) => id === 'collection');
  expect(area.findings).toMatchObject([{ level: 'problem', next: expect.stringContaining('set-aside') }]);

  const { trouble, aside } = await as('Lee', setAsideEdits);
  expect([trouble, await value('gate_level')]).toEqual([null, 'behavior']);
  expect(onRemote('show', `${aside[0].branch}:${CHOICES}`)).toContain('gate_level: static');
  await expect(as('Lee', setAsideEdits)).rejects.toThrow('Nothing was set aside');
});

test('a rejected push, a rewritten branch and a file changed by hand each name their cause', async () => {
  const { box, remote, clone, as, set, onRemote } = server();
  const kind = async () => (await as('Lee', fetchCollection)).trouble?.kind;
  const hook = `${remote}/hooks/update`;
  box.write({ [hook]: '#!/bin/sh\ntest "$1" != refs/heads/main\n' });
  chmodSync(hook, 0o755);
  await set('changelog', 'bump');
  expect(await kind()).toBe('rejected');
  chmodSync(hook, 0o644);
  expect(await kind()).toBeUndefined();

  onRemote('update-ref', 'refs/heads/main', 'main~1');
  expect(await kind()).toBe('rewritten');
  expect(onRemote('log', '--format=%an', 'main')).toBe('Ada');
  await as('Lee', setAsideEdits);

  box.write({ [`${clone}/${CHOICES}`]: 'values: { gate_level: static }\n' });
  expect(await kind()).toBe('by_hand');
  await expect(set('changelog', 'bump')).rejects.toThrow('Nothing was written');
});

test('an edit that a killed server left is kept on a branch, and is not in force', async () => {
  const { box, clone, where, as, value, onRemote } = server();
  const locked = await LockedClone.acquire(new Knowledge(box.env(where)));
  const author = { name: 'Lee', email: 'lee@example.com' };
  locked.state.open_edit = { author, message: 'Half', branch: 'deck-edits/half', strays: [], fate: 'interrupted' };
  await locked.save();
  box.write({ [`${clone}/${CHOICES}`]: 'values: { gate_level: static }\n' });
  locked.release();
  expect((await as('Lee', fetchCollection)).aside).toMatchObject([{ why: 'interrupted', state: 'pushed' }]);
  expect(await value('gate_level')).toBe('build');
  expect(onRemote('show', `deck-edits/half:${CHOICES}`)).toContain('static');
});

test("by setting, an edit is a pull request that holds once merged, and the board's changes go directly", async () => {
  const hub = await startHub();
  onTestFinished(() => hub.fake.stop());
  const settings = `server: { edits: pull_request }\ngithub: ${JSON.stringify(hub.github)}\n`;
  const files = { [DESCRIPTOR]: TEAM_FILES[DESCRIPTOR] + settings };
  const { box, clone, as, set, value, warnings } = server({ files, vars: hub.fake.vars });
  const url = `https://${HOST}/acme/packs.git`;
  hub.publish(box, clone, 'acme/packs', { url });
  const bare = hub.bareOf('acme/packs');
  box.git(clone, 'config', `url.${bare}.insteadOf`, url);

  await set('changelog', 'bump');
  await as('Ana', claimTask, { id: 'T-1' });
  const { pulls } = hub.fake.repos['acme/packs'];
  expect([pulls.length, await value('changelog')]).toEqual([1, 'off']);
  expect(warnings[0]).toMatchObject({ message: expect.stringContaining('not in force'), next: /pull\/1/ });
  expect(box.git(bare, 'log', '--format=%an', 'main')).toBe('Ana\nAda');
  expect((await as('Lee', showCollection)).aside).toMatchObject([{ state: 'open', author: 'Lee' }]);

  hub.merge('acme/packs', pulls[0]);
  expect((await as('Lee', fetchCollection)).aside).toMatchObject([{ state: 'merged' }]);
  expect(await value('changelog')).toBe('bump');
});

test("the server's own file takes no new choice, and gives up an old one", async () => {
  const { box, where, as } = server();
  const own = `${new Knowledge(box.env(where)).location.stateDir}/toggles.yaml`;
  box.write({ [own]: 'values: { changelog: bump }\n' });
  for (const at of ['workspace', 'repo:web'])
    await expect(as('Lee', setToggle, { id: 'unit_tests', value: 'off', at })).rejects.toMatchObject({
      next: expect.stringContaining('--team'),
    });
  await as('Lee', setToggle, { id: 'unit_tests', value: 'required', task: 'T-1' });
  expect((await as('Lee', listChoices)).machine).toBe(false);
  await as('Lee', unsetToggle, { id: 'changelog', at: 'workspace' });
  expect(box.read(own)).not.toContain('bump');
});
