import { expect, onTestFinished, test } from 'vitest';
import { teammate } from '@/e2e/support/client';
import { sandbox } from '@/e2e/support/fixtures';
import { startTeam } from '@/e2e/support/team';
import { at, reply, transcript } from '@/e2e/support/transcripts';

test('the status line shows where the session stands, logs its cost, and never fails', async () => {
  const box = sandbox({
    '.deck/workspace.yaml': 'repos: { api: { path: api } }\n',
    '.deck/state/toggles-default.yaml': 'values: { gate_level: static }\n',
    'api/README.md': '',
  });
  const draw = (usd, vars = {}) => {
    const session = {
      session_id: 'a',
      workspace: { current_dir: box.path('api') },
      cost: { total_cost_usd: usd },
      context_window: { used_percentage: 41.6 },
    };
    return box.deck('statusline --no-color', { cwd: box.home, input: JSON.stringify(session), vars });
  };
  expect((await draw(0)).stdout).toMatch(
    /^shop · api · profile \w+ · context 42%\ngate_level static · deploy_mode .* to ask\nthis task · gate_level static\n$/,
  );
  expect((await draw(0, { COLUMNS: '12' })).stdout).toBe('shop · api\ngate_level …\nthis task\n');
  await draw(5);
  transcript(box, 'a', [reply('1', { input_tokens: 1e6 })]);
  expect((await box.json('cost')).claude_code).toMatchObject({ usd: 5, samples: 2 });
  expect(box.exists('.deck/deck.db')).toBe(false);

  // An edit, a new file and a variable each end the kept reading.
  box.write({ '.deck/state/toggles-default.yaml': 'values: { gate_level: deploy }\n' });
  expect((await draw(5)).stdout).toContain('this task · gate_level deploy');
  box.write({ '.deck/toggles.yaml': 'values: { deploy_mode: none }\n' });
  expect((await draw(5)).stdout).toContain('deploy_mode none');
  expect((await draw(5, { DECK_TARGET: 'lab' })).stdout).toContain('target lab');

  box.write({ '.deck/workspace.yaml': 'a: [\n' });
  expect(await box.deck('statusline', { input: '{"torn' })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('deck doctor'),
  });
  expect(await box.deck('statusline', { cwd: box.home })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('no workspace'),
  });
});

test('totals wait while the team server is down, and count once however often they are sent', async () => {
  const team = await startTeam();
  onTestFinished(() => team.close());
  const box = await teammate(team, 'Bo');
  onTestFinished(() => box.remove());
  box.write({ '.deck/state/tasks/T-1.json': JSON.stringify({ started: at(9) }) });
  transcript(box, 'a', [reply('1', { input_tokens: 1e6 })]);
  await team.stop('SIGKILL');
  expect(await box.deck('cost --task T-1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Estimate: $5.00'),
    stderr: expect.stringContaining('deck sync'),
  });
  await team.restart();
  const get = async (path) => {
    const headers = { authorization: `Bearer ${box.vars.DECK_TOKEN}` };
    return (await fetch(`${team.url}/api/v1/${path}`, { headers })).json();
  };
  expect(await get('tasks/T-1/cost')).toEqual({ cost: null });
  await box.deck('sync');
  const cost = { task: 'T-1', total: { usd: 5, messages: 1 }, measured_by: ['Bo'] };
  expect(await get('tasks/T-1/cost')).toMatchObject({ cost });
  await box.deck('cost --task T-1');
  expect((await get('cost')).tasks).toMatchObject([cost]);
});
