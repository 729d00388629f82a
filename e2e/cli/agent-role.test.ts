import { expect, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { sandbox } from '@/e2e/support/fixtures';

const AGENT = { vars: { CLAUDECODE: '1' } };

test("in a coding agent's shell the command decides nothing, and says who does", async () => {
  const box = shopWithBoard([{ id: 'T-1', repos: ['docs'], acceptance: ['works'] }]);
  for (const line of [
    'waive criterion:1 --task T-1 --why fine',
    'board accept T-1 1',
    'board done T-1 --force',
    'ask resolve any yes',
    'toggle set unit_tests off --team',
    'toggle set unit_tests off --at workspace',
    'edge remove schema orders',
    'token create --name mine',
  ]) {
    const { code, stderr } = await box.deck(line, AGENT);
    expect([code, stderr], line).toEqual([1, expect.stringMatching(/coding agent \(claude\).*\n.*A person runs it/)]);
  }
  expect((await box.deck('board accept T-1 1', { vars: { CODEX_THREAD_ID: '1' } })).stderr).toContain('(codex)');
  expect((await box.deck('board accept T-1 1')).code).toBe(0);
});

test('an agent can set a workspace up and work in it', async () => {
  const box = sandbox();
  box.initRepos('orders', 'schema');
  expect((await box.deck('setup --packs-root packs', AGENT)).stdout).toContain('is now a git repository');
  for (const line of [
    'import --write',
    'edge add schema orders',
    'pack new orders --dir packs/_repos/orders',
    'scope new cart',
    'scope add-repos cart orders',
    'toggle get gate_level',
    'toggle --task T-1 set test_depth smoke',
    'doctor',
    'demo ../demo',
  ])
    expect(await box.deck(line, AGENT), line).toMatchObject({ code: 0 });
  expect((await sandbox().deck('init', AGENT)).code).toBe(0);

  const server = box.start(['serve', '--port', '0'], AGENT);
  await expect.poll(() => server.output.stdout + server.output.stderr, { timeout: 30_000 }).toMatch(/\n/);
  server.child.kill();
  expect((await server.done).stdout).toContain('/sign-in?token=');
});
