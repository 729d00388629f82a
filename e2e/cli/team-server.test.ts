import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { teammate } from '../support/client';
import { send } from '../support/http';
import { startTeam, TEAM_FILES, TEAM_LAYER } from '../support/team';

let [team, token] = [];
// In a hook, because the other suite loads this file too, and runs no hook of it.
beforeAll(async () => {
  team = await startTeam();
  token = await team.token('viewer');
});
afterAll(() => team.close());

test('serves a collection with no checkouts, and finds the board that laptops have under packs/', async () => {
  const { json } = await send(team, '/api/v1/board', { token });
  expect(json.tasks.map(({ id }) => id)).toEqual(['T-1', 'T-2']);
  expect(team.box.git(team.clone, 'status', '--porcelain')).toBe('');
  expect(team.box.exists('state/deck.db')).toBe(true);
});

test("an admin's command finds the server by the same flags", async () => {
  const { url } = await team.box.json(['sign-in', '--collection', team.clone, '--state', team.state]);
  expect(url).toContain(team.url);
});

test("shared metrics are the server's commits, and a laptop's clone stays clean", async () => {
  const [descriptor, choices] = [`${TEAM_LAYER}/workspace.yaml`, `${TEAM_LAYER}/choices.yaml`];
  team.push({
    [descriptor]: `${TEAM_FILES[descriptor]}metrics_dir: packs/metrics\n`,
    [choices]: `${TEAM_FILES[choices]}  metrics_store: shared\n`,
    [`${TEAM_LAYER}/config/gates.yaml`]: `gates:\n  - { id: unit, per_repo: echo 7, measures: [{ id: n, pattern: '\\d' }] }\n`,
    'metrics/.keep': '',
  });
  const box = await teammate(team, 'Ana');
  onTestFinished(() => box.remove());
  expect((await box.deck('collection fetch')).code).toBe(0);
  expect((await box.deck('gate run --task M-1 --repos web')).code).toBe(0);
  expect(box.git('packs', 'status', '--porcelain')).toBe('');
  expect(team.box.git(team.remote, 'show', 'main:metrics/unit.n@web.jsonl')).toContain('"value":7');
  expect((await box.json('metrics show unit.n'))[0].samples).toHaveLength(1);
});
