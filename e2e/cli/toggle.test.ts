import { expect, onTestFinished, test } from 'vitest';
import { send } from '../support/http';
import { startServer } from '../support/server';
import { shop } from '../support/shop';

test('profile, ask-plan and validate keep their flags, keys and exit codes', async () => {
  const box = shop({ git: false });
  expect((await box.deck('toggle profile')).stdout).toMatch(/^→ +standard/m);
  expect(await box.deck('toggle profile quick')).toMatchObject({ code: 1, stderr: expect.stringContaining('guided') });
  await box.deck('toggle profile autonomous');
  expect(box.read('.deck/toggles.yaml')).toBe('profile: autonomous\n');

  const plan = await box.deck('toggle --repo web ask-plan --stage deliver --files a.ts b.ts');
  expect(JSON.parse(plan.stdout)).toEqual({
    ...{ stage: 'deliver', repo: 'web', scope: null, profile: 'autonomous', budget: 1 },
    questions: [expect.objectContaining({ id: 'requirement_link', multiSelect: false })],
    assumed: [{ id: 'doc_sync', value: 'ask', reason: expect.any(String) }],
  });
  expect((await box.json('toggle ask-plan --stage plan')).stage).toBe('plan');
  expect((await box.deck('toggle ask-plan')).code).toBe(2);

  box.write({ '.deck/toggles.yaml': 'reasons:\n  changelog: A library\n' });
  expect(await box.deck('toggle validate')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('toggles.yaml:2'),
  });
  expect(await box.deck('toggle validate --strict --json')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"ok": false'),
  });
});

test('a change is previewed, made, found in the history and reverted', async () => {
  const box = shop({ git: false });
  const before = box.read('.deck/choices.yaml');
  expect((await box.deck('toggle set gate_level static --team --dry-run')).stdout).toMatch(
    /\+ {2}gate_level: static.*unit stops in schema/s,
  );
  await box.deck('toggle set gate_level static --team --why Docs');
  const [, change] = (await box.deck('toggle history gate_level')).stdout.match(/^(\d+) .*build → static +Docs$/m);
  await box.deck(`toggle revert gate_level ${change}`);
  expect(box.read('.deck/choices.yaml')).toBe(before);
});

test("the API previews and writes by role, and resolves for no repository whatever the server's folder", async () => {
  const box = shop({ git: false, files: { 'web/a': '' }, choices: { repos: { web: { changelog: 'bump' } } } });
  const server = await startServer(box, { cwd: 'web' });
  onTestFinished(() => server.stop());
  const [lead, member] = [await server.token('lead'), await server.token('member')];
  const api = (method, path, body = undefined, token = lead) => send(server, `/api/v1${path}`, { method, body, token });
  expect((await api('GET', '/toggles/changelog')).json).toMatchObject({ repo: null, setting: { value: 'off' } });

  const changes = [{ id: 'gate_level', value: 'static' }];
  const preview = (await api('POST', '/choices/preview', { team: true, changes })).json;
  expect(preview.gates).toMatchObject([{ gate: 'unit', change: 'stops' }]);
  const write = { value: 'static', why: 'Docs only', team: true, seen: preview.changes[0].seen };
  expect((await api('PUT', '/toggles/gate_level', write, member)).status).toBe(403);
  const { revision } = (await api('PUT', '/toggles/gate_level', write)).json;
  expect((await api('PUT', '/toggles/gate_level', write)).status).toBe(409);
  expect((await api('DELETE', `/toggles/gate_level?team&seen=${revision}`)).json.applies.value).toBe('deploy');
  const [{ change }] = (await api('GET', '/choices/history?id=gate_level')).json.changes;
  expect((await api('POST', '/toggles/gate_level/revert', { change })).json.after.reason).toBe('Docs only');

  await api('POST', '/choices/pending', { task: 'T-1', answers: [{ id: 'doc_sync', value: 'off' }] }, member);
  const { questions } = (await api('GET', '/choices/pending?task=T-1')).json;
  expect(questions.map(({ id }) => id)).toEqual(['push_policy', 'requirement_link']);
  for (const path of [
    '/choices',
    '/choices/matrix',
    '/choices/ask-plan?stage=plan',
    '/choices/validation?strict',
    '/profiles',
  ]) {
    expect([path, (await api('GET', path)).status]).toEqual([path, 200]);
  }
});
