import { afterAll, expect, test } from 'vitest';
import { send } from '../support/http';
import { startTeam } from '../support/team';

const team = await startTeam();
const token = await team.token('viewer');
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
