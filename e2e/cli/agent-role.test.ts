import { expect, onTestFinished, test } from 'vitest';
import { shopWithBoard } from '@/e2e/support/board';
import { fillWithDemo } from '@/e2e/support/demo';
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
    'restore any.tar.gz --replace',
    'import state',
    'logout',
  ]) {
    const { code, stderr } = await box.deck(line, AGENT);
    expect([code, stderr], line).toEqual([1, expect.stringMatching(/coding agent \(claude\).*\n.*A person runs it/)]);
  }
  expect((await box.deck('board accept T-1 1', { vars: { CODEX_THREAD_ID: '1' } })).stderr).toContain('(codex)');
  expect((await box.deck('board accept T-1 1')).code).toBe(0);
});

test('an agent can set a workspace up and work in it', { tags: 'slow' }, async () => {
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
    'board new Refunds --id T-1 --yes',
    'board claim T-1 --yes',
    'toggle --task T-1 set test_depth smoke',
    'doctor',
  ])
    expect(await box.deck(line, AGENT), line).toMatchObject({ code: 0 });
  expect((await sandbox().deck('init', AGENT)).code).toBe(0);

  expect((await box.deck('activity')).stdout).toContain("Ada's agent added");

  const greeting = async (cwd, meanwhile = async () => {}) => {
    const server = box.start(['serve', '--port', '0'], { ...AGENT, cwd });
    onTestFinished(() => void server.child.kill());
    await expect.poll(() => server.output.stdout + server.output.stderr, { timeout: 30_000 }).toMatch(/\n/);
    await meanwhile();
    server.child.kill();
    return (await server.done).stdout;
  };
  const refused = async () => expect(await box.deck('sign-in', AGENT)).toMatchObject({ code: 1, stdout: '' });
  expect(await greeting('.', refused)).toMatch(/at http:\S+\nA coding agent gets no link/);
  const demo = sandbox();
  await fillWithDemo(demo);
  expect(await greeting(demo.root)).toContain('/sign-in?token=');
});
