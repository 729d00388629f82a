import { expect, test } from 'vitest';
import { githubViolations } from '@/e2e/fakes/github-contract';
import { failureOf, numbered, trackerOn } from '@/e2e/fakes/open';
import { json } from '@/e2e/fakes/server';

const MIXED = [{ title: 'a', labels: ['c++'] }, { title: 'b', pull: true, labels: ['c++'] }, { title: 'c' }];

test.concurrent.for([
  [{}, '#1 issue, #3 issue'],
  [{ include: 'pulls' }, '#2 pull'],
  [{ include: 'both' }, '#1 issue, #2 pull, #3 issue'],
  [{ query: 'label:c++' }, '#1 issue'],
  [{ query: 'label:c++', include: 'both' }, '#1 issue, #2 pull'],
  [{ query: 'is:pr is:open', include: 'issues' }, '#2 pull'],
])('%j lists %s', async ([keys, expected], t) => {
  const { tracker, fake } = await trackerOn(t, 'github', { tickets: MIXED, keys });
  const { tickets, partial } = await tracker.list();
  expect([tickets.map(({ id, kind }) => `${id} ${kind}`).join(', '), partial]).toEqual([expected, false]);
  expect(fake.requests[0].path.includes('search')).toBe('query' in keys);
});

test('a search is partial when GitHub cuts it short', async (t) => {
  const { tracker, fake } = await trackerOn(t, 'github', { tickets: numbered(130), keys: { query: 'is:open' } });
  expect(await tracker.list()).toMatchObject({ tickets: { length: 130 }, partial: false });
  fake.incompleteResults = true;
  expect(await tracker.list()).toMatchObject({ tickets: { length: 130 }, partial: true });
  Object.assign(fake, { incompleteResults: false, searchCeiling: 100 });
  expect(await tracker.list()).toMatchObject({ tickets: { length: 100 }, partial: true });
});

test("refuses a query that finds another repository's numbers", async (t) => {
  const options = { tickets: [{ title: 'x', repo: 'acme/other' }], keys: { query: 'repo:acme/other' } };
  await expect((await trackerOn(t, 'github', options)).tracker.list()).rejects.toThrow('outside acme/shop');
});

test.for([
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '600', date: new Date(1000).toUTCString() }, 'x', /10 minutes/],
  [{ 'retry-after': '30' }, 'x', /in 30 s/],
  [{}, 'You have exceeded a secondary rate limit', /in 60 s/],
  [{ 'x-ratelimit-remaining': '12' }, 'Resource not accessible', /Ask for access/],
])('tells a rate limit from a missing right: %j %s', async ([headers, message, next], t) => {
  const { tracker, fake } = await trackerOn(t, 'github');
  fake.fail(json({ message }, 403, headers));
  expect((await failureOf(tracker.list())).next).toMatch(next);
  expect(fake.requests).toHaveLength(1);
});

test("an app's token is nobody's, but a rate limit is no answer about that", async (t) => {
  const { tracker, fake } = await trackerOn(t, 'github', { appToken: true });
  expect(await tracker.whoami()).toEqual({ account: null, tokenOrigin: 'DECK_TOKEN_GITHUB' });
  fake.fail(json({ message: 'secondary rate limit' }, 403));
  await expect(tracker.whoami()).rejects.toThrow('rate limiting');
});

test('a deleted issue is absent, a moved one is named, and a pull request is never closed', async (t) => {
  const { tracker, fake } = await trackerOn(t, 'github', { tickets: [{ title: 'x', deleted: true }, MIXED[1]] });
  expect(await tracker.get('#1')).toBeNull();
  await expect(tracker.close('#2')).rejects.toThrow('is a pull request');
  expect(fake.ticket(2).done).toBe(false);
  fake.fail({ status: 301, headers: { location: '2' } }, { times: 1 });
  await expect(tracker.get('#1')).rejects.toThrow(/#1 has moved to http.*2/);
  fake.issuesOff = true;
  await expect(tracker.get('#1')).rejects.toThrow('Issues are turned off');
});

test("Enterprise gets its own host's netrc password, never that of github.com", async (t) => {
  const { tracker, fake, box } = await trackerOn(t, 'github', { vars: { DECK_TOKEN_GITHUB: '' } });
  box.write({ '../home/.netrc': `machine github.com password public\nmachine 127.0.0.1 password ${fake.token}` });
  expect(await tracker.whoami()).toMatchObject({ account: { id: 'ana' }, tokenOrigin: '~/.netrc' });
});

test("the fake's replies are those of GitHub's OpenAPI description", async (t) => {
  const keys = { in_progress: 'label:doing' };
  const { tracker, fake, open } = await trackerOn(t, 'github', { tickets: MIXED, keys });
  await Promise.all([
    tracker.list(),
    tracker.whoami(),
    tracker.get('#99'),
    failureOf(tracker.findAccount('#1', 'zed')),
  ]);
  await (await open({ query: 'is:open', include: 'both' })).list();
  const ana = await tracker.findAccount('#1', 'ana');
  await tracker.claim('#1', ana, []);
  await tracker.release('#1', [ana]);
  await tracker.close((await tracker.create({ title: 'x', body: 'y', labels: ['z'] })).id);
  await failureOf(tracker.create({ title: '', body: '', labels: [] }));
  await failureOf((await open({}, { DECK_TOKEN_GITHUB: 'wrong' })).whoami());
  expect(githubViolations(fake.requests)).toEqual([]);

  const read = fake.requests.find(({ path, reply }) => path.endsWith('/issues/1') && reply.status === 200);
  const wrong = [
    { ...read, reply: json({ number: 1 }) },
    { ...read, path: '/api/v3/nothing' },
  ];
  expect(githubViolations(wrong)).toHaveLength(2);
});
