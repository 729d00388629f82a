import { readdirSync, symlinkSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BROKEN, blocker, caveat, clonedShop, expectReady, LINT, UNIT } from '@/e2e/support/cloned-shop';
import { DECK_BIN } from '@/e2e/support/sandbox';

describe('with no id anywhere', () => {
  test.each([
    ['a checkout', 'api'],
    ['the root', '.'],
  ])('a branch is verified from %s', async (_, cwd) => {
    const box = clonedShop();
    box.branch('api', { name: 'faster-cart', message: 'Speed up the cart' });
    expect(await box.deck('gate run', { cwd })).toMatchObject({ code: 0 });
    expect(await box.deck('bundle', { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('faster-cart'),
    });
    box.change('api', 'Go on', BROKEN);
    expect([(await box.deck('gate run', { cwd })).code, (await box.deck('bundle', { cwd })).code]).toEqual([1, 1]);
  });

  test('the task that is named after a branch ends when that merges', async () => {
    const box = clonedShop();
    box.branch('api', { name: 'faster-cart', message: 'Speed up the cart' });
    await box.deck('gate run');
    box.git('api', 'switch', '-q', 'main');
    box.git('api', 'merge', '--squash', 'faster-cart');
    box.commit('api', 'Speed up the cart (#1)');
    box.change('api', 'Other work', BROKEN);
    box.push('api');
    box.git('api', 'branch', '-D', 'faster-cart');
    const bundle = await box.json('bundle --task faster-cart');
    expectReady(bundle);
    expect(bundle.frozen.cause).toBe('merged');
    expect((await box.json('bundle')).task.id).toBe('default');
  });
});

test('a bundle names base, head, how far behind, files and commands, in text and in Markdown', async () => {
  const box = clonedShop();
  const head = box.branch('api', { files: { 'refund.js': '' } });
  await box.run();
  const base = box.theyPush('api', { 'other.txt': '1' }, { fetch: false });
  for (const line of ['bundle --fetch', 'bundle --markdown']) {
    const { code, stdout } = await box.deck(line);
    expect(code, line).not.toBe(0);
    for (const words of ['PENDING', 'origin/main', base.slice(0, 7), head.slice(0, 7), 'refund.js', UNIT.per_repo])
      expect(stdout, line).toContain(words);
    expect(stdout, line).toMatch(/1 commit behind|Behind.*\| 1 \| 1 \|/s);
  }
});

test('the bundle of a task that is done fails once the task has a later commit', async () => {
  const box = clonedShop({ tasks: [{ id: 'T-1', title: 'Refunds' }] });
  box.branch('api');
  await box.run();
  expect((await box.deck('board done T-1')).code).toBe(0);
  box.change('api', 'T-1 follow-up', BROKEN);
  expect((await box.deck('gate run')).code).toBe(1);
  expect(await box.deck('bundle')).toMatchObject({ code: 1, stdout: expect.stringContaining('T-1 follow-up') });
});

test('"deck path" in a gate agrees with the variable about the worktree', async () => {
  const per_repo = 'test "$(deck path lib)" = "${repos.lib.path}" && test -e "$(deck path lib)/code.txt"';
  const box = clonedShop({ gates: [{ ...UNIT, per_repo }], files: { '../bin/.keep': '' } });
  symlinkSync(DECK_BIN, box.path('../bin/deck'));
  box.worktree('lib');
  const vars = { PATH: `${box.path('../bin')}:${box.vars.PATH}` };
  expect(await box.deck('gate run --task T-1', { vars })).toMatchObject({ code: 0 });
  expect((await box.bundle()).verification).toMatchObject({ required: 2, passed: 2 });
});

test.each(['SIGINT', 'SIGKILL'])('an attempt that %s ends is named beside the earlier pass', async (signal) => {
  const per_repo = 'if printenv HANG; then touch "$HANG"; while test -e "$HANG"; do sleep 0.1; done; fi';
  const box = clonedShop({ gates: [{ ...UNIT, per_repo }] });
  box.branch('api');
  await box.run();
  const { child, done } = box.start(['gate', 'run'], { vars: { HANG: box.path('../hanging') } });
  await expect.poll(() => box.exists('../hanging'), { timeout: 60_000 }).toBe(true);
  child.kill(signal);
  await done;
  expect(caveat(await box.bundle(), 'later_attempt')).toMatch(/unit in api.*could not be finished/);
  expect(caveat(await box.verify(), 'later_attempt')).toBe('');
});

describe('over MCP', { tags: 'slow' }, () => {
  async function toolsOf(box, cwd) {
    const client = new Client({ name: 'test', version: '1' });
    const server = { command: process.execPath, args: [DECK_BIN, 'mcp'], cwd: box.path(cwd), env: box.vars };
    await client.connect(new StdioClientTransport(server));
    onTestFinished(() => client.close());
    return async (name, input) =>
      (await client.callTool({ name, arguments: { task: 'T-1', ...input } })).content[0].text;
  }

  test('a lower level does not get a task past its failing tests', async () => {
    const box = clonedShop({ gates: [LINT, UNIT] });
    box.branch('api', { files: BROKEN });
    const use = await toolsOf(box, 'api');
    for (const why of [undefined, 'They are slow.']) {
      await use('gate_run', { level: 'static', why });
      expect(await use('bundle')).toMatch(/NOT READY.*unit in api/s);
    }
    blocker(await box.follow(), 'failed:unit@api');
  });

  test("a server in the main checkout mounts the rules in the task's worktree", async () => {
    const box = clonedShop({ files: { 'packs/_repos/api/rules/money.md': 'Count in cents.\n' } });
    const top = box.worktree('api');
    await (await toolsOf(box, 'api'))('mount');
    const mounted = (dir) => readdirSync(dir, { recursive: true }).filter((file) => file.includes('money'));
    expect(mounted(top)).not.toEqual([]);
    expect(mounted(box.path('api'))).toEqual([]);
  });

  test("a server in the main checkout runs the gates in the task's worktree", async () => {
    const box = clonedShop();
    box.worktree('api', { files: BROKEN });
    const use = await toolsOf(box, 'api');
    const answer = await use('gate_run');
    expect(answer).toMatch(/failed/i);
    expect(answer).not.toContain('Passed');
    blocker(await box.bundle(), 'failed:unit@api');
  });
});
