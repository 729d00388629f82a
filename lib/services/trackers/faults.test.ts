// @module-tag slow

import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { FAKE_TRACKERS } from '@/e2e/fakes';
import { failureOf, numbered, trackerOn, writesTo } from '@/e2e/fakes/open';
import { json, startServer } from '@/e2e/fakes/server';

const LISTING = /^GET .*(issues|search|changes\/)/;

async function bystander({ onTestFinished }) {
  const server = await startServer(() => json([]));
  onTestFinished(() => server.stop());
  return server;
}

describe.concurrent.each(FAKE_TRACKERS)('%s', (kind) => {
  test('an expired token is an error, never an empty board', async (t) => {
    const { tracker, id, fake } = await trackerOn(t, kind, { expired: true });
    for (const hidesLoginReason of [false, true]) {
      fake.hidesLoginReason = hidesLoginReason;
      for (const call of [tracker.list, tracker.get, tracker.whoami]) {
        await expect(call(id)).rejects.toThrow(/did not accept the token from DECK_TOKEN_/);
      }
    }
  });

  test('no token is an error that names the variable', async (t) => {
    const { open, fake } = await trackerOn(t, kind);
    const variable = `DECK_TOKEN_${fake.backlog.type.toUpperCase()}`;
    const tracker = await open({}, { [variable]: '' });
    expect((await failureOf(tracker.list())).next).toContain(variable);
    expect(await tracker.whoami()).toEqual({ account: null, tokenOrigin: null });
  });

  test('waits out a short 429, and says when to come back from a long one', async (t) => {
    const { tracker, fake } = await trackerOn(t, kind);
    fake.fail({ status: 429, headers: { 'retry-after': '1' } }, { times: 1 });
    expect((await tracker.list()).tickets).toHaveLength(1);
    expect(fake.requests[1].at - fake.requests[0].at).toBeGreaterThanOrEqual(1000);

    const inAnHour = { date: 'Fri, 02 Jan 2026 03:00:00 GMT', 'retry-after': 'Fri, 02 Jan 2026 04:00:00 GMT' };
    fake.requests.length = 0;
    fake.fail({ status: 429, headers: inAnHour });
    expect(await failureOf(tracker.list())).toMatchObject({ code: 'unavailable', next: 'Try again in 60 minutes.' });
    expect(fake.requests).toHaveLength(1);
  });

  test('sends a write again after a 429, which did nothing', async (t) => {
    const { tracker, fake, id } = await trackerOn(t, kind);
    fake.fail({ status: 429, headers: { 'retry-after': '0' } }, { on: /^(?!GET)/, times: 1 });
    expect((await tracker.claim(id, await tracker.findAccount(id, 'ana'), [])).holders).toHaveLength(1);
    expect(writesTo(fake)).toHaveLength(2);
  });

  test('tries a read three times through 5xx and lost connections', async (t) => {
    const { tracker, fake } = await trackerOn(t, kind);
    fake.fail({ status: 503 }, { times: 1 });
    fake.fail('reset', { times: 1 });
    expect((await tracker.list()).tickets).toHaveLength(1);
    fake.requests.length = 0;
    fake.fail({ status: 500, body: '<html>Oops</html>' });
    await expect(tracker.list()).rejects.toThrow(/answered 500 for [^:]+\.$/);
    expect(fake.requests).toHaveLength(3);
  });

  test('a later page that fails is no shorter list', async (t) => {
    const { tracker, fake } = await trackerOn(t, kind, { tickets: numbered(130) });
    fake.fail(json({ message: 'Busy' }, 409), { on: /[?&](page=2|S=50|startAt=50|nextPageToken)/ });
    await expect(tracker.list()).rejects.toThrow(/answered 409.*Busy/);
  });

  test.for([
    ['html', 'a web page in place of JSON'],
    ['empty', 'an empty reply'],
    [{ status: 204 }, 'a reply that deck does not know'],
    [{ status: 200, body: '[{"number":' }, 'not JSON'],
    [json({ issues: [{ id: '1' }] }), 'a reply that deck does not know'],
    ['hang', 'did not answer within 0.5 s'],
    ['stall', 'did not answer within 0.5 s'],
  ])('%j is an error', async ([fault, words], t) => {
    const keys = words.includes('within') ? { timeout: '0.5' } : {};
    const { tracker, fake } = await trackerOn(t, kind, { keys });
    fake.fail(fault, { on: LISTING });
    expect(await failureOf(tracker.list())).toMatchObject({
      name: 'DeckError',
      message: expect.stringContaining(words),
    });
  });

  test('follows a redirect on its own origin, and none to another', async (t) => {
    const { tracker, fake, id } = await trackerOn(t, kind);
    const other = await bystander(t);
    const redirectTo = (origin, status) => (request) => ({
      status,
      headers: { location: `${origin}${request.path}?${request.query}` },
    });
    fake.fail(redirectTo('', 301), { times: 1 });
    expect((await tracker.list()).tickets).toHaveLength(1);

    const ana = await tracker.findAccount(id, 'ana');
    fake.fail(redirectTo(other.url, 307), { on: /^(?!GET)/ });
    await expect(tracker.claim(id, ana, [])).rejects.toThrow(`pointed to ${other.url}`);
    fake.fail(redirectTo('', 302), { times: 6 });
    await expect(tracker.list()).rejects.toThrow('in a circle');
    fake.fail(redirectTo(other.url, 302));
    await expect(tracker.list()).rejects.toThrow(`pointed to ${other.url}`);
    expect(other.requests).toEqual([]);
  });

  test('no error holds the token, even where the service echoes it', async (t) => {
    const { tracker, fake, open } = await trackerOn(t, kind);
    const sentIn = ({ headers }) => (headers['private-token'] ?? headers.authorization).split(' ').at(-1);
    const errors = [];
    for (const echo of [
      (request) => json({ message: `Bad: ${sentIn(request)}`, errors: { token: fake.token } }, 400),
      (request) => ({ status: 403, body: `${'x'.repeat(290)}${sentIn(request)}` }),
      () => ({ status: 200, body: `${fake.token} is no JSON` }),
      () => ({ status: 302, headers: { location: `ftp://ana:${fake.token}@127.0.0.1/${fake.token}` } }),
    ]) {
      fake.fail(echo, { times: 1 });
      errors.push(await failureOf(tracker.list()));
    }
    const address = fake.url.replace('//', `//ana:${fake.token}@`);
    errors.push(await failureOf(open({ url: address, api: address })));
    errors.push(await failureOf((await open({ token_command: `echo ${fake.token} | tee /dev/stderr; false` })).list()));
    expect(errors[0].message).toContain('Bad: ***; token: ***');
    expect(errors.map(({ name }) => name)).toEqual(errors.map(() => 'DeckError'));
    for (const secret of [fake.token, sentIn(fake.requests[0])]) {
      expect(inspect(errors, { depth: null })).not.toContain(secret.slice(0, 8));
    }
  });

  test('asks for the token once in each call, and not before', async (t) => {
    const keys = { token_command: 'echo >> asked; cat token' };
    const { tracker, fake, box } = await trackerOn(t, kind, { keys, tickets: numbered(130) });
    expect(box.exists('asked')).toBe(false);
    box.write({ token: `${fake.token}\r\nlogin: ana\n` });
    expect((await tracker.list()).tickets).toHaveLength(130);
    expect(box.read('asked')).toBe('\n');
    box.write({ token: 'rotated' });
    await expect(tracker.list()).rejects.toThrow('did not accept the token from token_command');
  });
});

test('GitHub does not follow a next page to another origin', async (t) => {
  const other = await bystander(t);
  const { tracker } = await trackerOn(t, 'github', { tickets: numbered(60), linkOrigin: other.url });
  await expect(tracker.list()).rejects.toThrow(`pointed to ${other.url}`);
  expect(other.requests).toEqual([]);
});

test('GitLab pages by number, and follows no link to another origin', async (t) => {
  const other = await bystander(t);
  const { tracker, fake } = await trackerOn(t, 'gitlab', { tickets: numbered(60), linkOrigin: other.url });
  expect((await tracker.list()).tickets).toHaveLength(60);
  fake.fail(json([], 200, { link: `<${other.url}/issues>; rel="next"` }));
  await expect(tracker.list()).rejects.toThrow(`pointed to ${other.url}`);
  expect(other.requests).toEqual([]);
});

test('pages that never end give a partial list', async (t) => {
  const { tracker, fake } = await trackerOn(t, 'jira-cloud');
  fake.fail(json({ issues: [], nextPageToken: 'again' }), { on: LISTING });
  expect(await tracker.list()).toEqual({ tickets: [], partial: true });
});

test('a reply past the limit is refused', async (t) => {
  const { tracker, fake } = await trackerOn(t, 'gitlab');
  fake.fail({ status: 200, body: Buffer.alloc(33 * 1024 * 1024, ' ') });
  await expect(tracker.list()).rejects.toThrow('past the limit of 32 MiB');
});

test('a token with a line break is refused unsent and unquoted', async (t) => {
  const { tracker, fake } = await trackerOn(t, 'gitlab', { vars: { DECK_TOKEN_GITLAB: 'first\nsecond' } });
  await expect(tracker.list()).rejects.toThrow(/^The token from DECK_TOKEN_GITLAB holds a line break[\w ]+\.$/);
  expect(fake.requests).toEqual([]);
});
