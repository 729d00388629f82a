import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { isRunning } from '@/e2e/support/processes';
import { Sandbox } from '@/e2e/support/sandbox';
import { findCredential, netrcEntries, runTokenCommand } from './token';

const HOST = 'git.example.test';
let box: Sandbox;
beforeEach(() => {
  box = new Sandbox();
});
afterEach(() => box.remove());

test('looks in the command, then three variables, then netrc', async () => {
  box.write({ '../home/.netrc': `machine ${HOST} login ana password e\nmachine ${HOST} login ben password f` });
  const vars = { DECK_TOKEN_JIRA: 'b', JIRA_TOKEN: 'c\n', JIRA_API_TOKEN: 'd' };
  const find = (more = {}) => findCredential({ type: 'jira', hosts: [HOST], ...more }, box.env({ vars }));
  expect(await find({ command: 'echo a' })).toMatchObject({ token: 'a', origin: 'token_command' });
  await expect(find({ command: 'exit 3' })).rejects.toThrow('exit code 3');
  await expect(find({ command: 'echo; echo a' })).rejects.toThrow('printed no token');
  for (const [origin, token] of Object.entries(vars)) {
    expect(await find()).toMatchObject({ token: token.trim(), origin });
    vars[origin] = '';
  }
  expect(await find()).toEqual({ token: 'e', user: 'ana', origin: '~/.netrc' });
  expect(await find({ user: 'ben' })).toMatchObject({ token: 'f' });
  vars.NETRC = 'absent';
  expect(await find()).toBeNull();
});

test('ends a command that runs too long, and does not wait for what one leaves running', async () => {
  const lingers = 'while test -d "$HOME"; do sleep 0.1; done';
  expect(await runTokenCommand(`(${lingers}) & echo a`, box.env())).toBe('a');

  // The limit is reached when the test says so, which is once the command has started its child.
  const limit = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(limit.signal);
  const running = runTokenCommand(`(${lingers}) & echo $! > pid.new; mv pid.new pid; wait`, box.env(), 7);
  expect(timeout).toHaveBeenCalledWith(7000);
  timeout.mockRestore();
  await expect.poll(() => box.exists('pid')).toBe(true);
  expect(isRunning(box, 'pid')).toBe(true);
  limit.abort();
  await expect(running).rejects.toThrow('within 7 s');
  await expect.poll(() => isRunning(box, 'pid')).toBe(false);
});

test.for([
  [`\ufeffmachine ${HOST.toUpperCase()}\r\n\tlogin ana\r\n\tpassword t0k\r\n`, 't0k'],
  [`machine a password x machine ${HOST} account y password\nt0k machine b password z`, 't0k'],
  [`# machine ${HOST} password old\nmachine ${HOST} password #t0k # password old`, '#t0k'],
  [`machine ${HOST} password "t \\"0\\" k"`, 't "0" k'],
  [`machine ${HOST} login machine password macdef`, 'macdef'],
  [`macdef init\nmachine ${HOST} password no\n\nmachine ${HOST} password t0k`, 't0k'],
  [`machine ${HOST} login ana\ndefault login any password no`, undefined],
])('netrc %j gives %j', ([text, password]) => {
  expect(netrcEntries(text, HOST).map((entry) => entry.password)).toEqual([password]);
});
