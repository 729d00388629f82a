import { describe, expect, test, vi } from 'vitest';
import { GATEWAY_PATH, SITE } from '@/e2e/fakes/jira';
import { trackerOn } from '@/e2e/fakes/open';
import { json } from '@/e2e/fakes/server';
import { deploymentOf } from './adapter';

test.for([
  [{ url: 'https://acme.atlassian.net' }, {}, 'cloud'],
  [{ url: 'https://jira.example.test' }, {}, 'datacenter'],
  [{ url: 'https://jira.example.test' }, { DECK_USER_JIRA: 'ana' }, 'cloud'],
  [{ url: 'https://jira.example.test', user: 'ana', deployment: 'datacenter' }, {}, 'datacenter'],
])('%j with %j is %s', ([config, vars, deployment]) => {
  expect(deploymentOf(config, { vars })).toBe(deployment);
});

test('a token with scopes works from the address of the site or of the gateway, and links lead to the site', async (t) => {
  const { fake, open, id } = await trackerOn(t, 'jira-cloud', { scoped: true, hidesLoginReason: true });
  // Atlassian's hosts are the fake, and no request leaves for another.
  const [send, asked] = [fetch, new Set()];
  const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(({ host, pathname, search }, init) => {
    asked.add(host + pathname.split('/rest/')[0]);
    return send(fake.url + pathname + search, init);
  });
  t.onTestFinished(() => spy.mockRestore());
  for (const url of [SITE, `https://api.atlassian.com${GATEWAY_PATH}/`]) {
    const tracker = await open({ url, deployment: undefined });
    expect(await tracker.get(id)).toMatchObject({ url: `${SITE}/browse/${id}` });
    expect((await tracker.list()).tickets).toMatchObject([{ url: `${SITE}/browse/${id}` }]);
  }
  await (await open({ url: SITE })).close(id);
  expect(fake.tickets[0].done).toBe(true);
  expect([...asked]).toEqual([
    'acme.atlassian.net',
    'acme.atlassian.net/_edge/tenant_info',
    `api.atlassian.com${GATEWAY_PATH}`,
  ]);

  asked.clear();
  await expect((await open({ url: 'https://jira.example.test' })).list()).rejects.toThrow('did not accept the token');
  expect([...asked]).toEqual(['jira.example.test']);
  fake.expired = true;
  await expect((await open({ url: SITE })).list()).rejects.toThrow('did not accept the token');
});

describe.concurrent.each(['jira-cloud', 'jira-datacenter'])('%s', (kind) => {
  test('lists by jql, and passes on why one is refused', async (t) => {
    const { open } = await trackerOn(t, kind, { tickets: [{ title: 'a' }, { title: 'b', labels: ['x'] }] });
    expect((await (await open({ jql: 'labels = x' })).list()).tickets).toMatchObject([{ id: 'OPS-2' }]);
    await expect((await open({ jql: 'nonsense' })).list()).rejects.toThrow('Error in the JQL Query');
  });

  test('a token that expires between two requests gives no empty list', async (t) => {
    const { tracker, fake } = await trackerOn(t, kind);
    fake.fail(json({ issues: [], total: 0 }, 200, { 'x-seraph-loginreason': 'AUTHENTICATED_FAILED' }), {
      on: /search/,
    });
    await expect(tracker.list()).rejects.toThrow('did not accept the token');
  });

  test('finds a person by id, name or address, and refuses a name that two share', async (t) => {
    const people = ['ana', 'alima'].map((login) => ({ login, name: 'Ana Lima' }));
    const { tracker, id } = await trackerOn(t, kind, { people });
    const second = await tracker.findAccount(id, 'alima@example.com');
    expect(await tracker.findAccount(id, second.id)).toEqual(second);
    await expect(tracker.findAccount(id, 'Ana Lima')).rejects.toThrow(`and Ana Lima (${second.id})`);
  });

  test('closes by the transition that means finished, and never guesses among several', async (t) => {
    const { tracker, fake, id, open } = await trackerOn(t, kind, { tickets: [{ title: 'a' }, { title: 'b' }] });
    await tracker.close(id);
    fake.transitions = [];
    await expect(tracker.close('OPS-2')).rejects.toThrow('offers no transition');
    const closing = (name) => ({ id: name, name, to: { name, statusCategory: { key: 'done' } } });
    fake.transitions = [closing("Won't Do")];
    await expect(tracker.close('OPS-2')).rejects.toThrow(`offers "Won't Do"`);
    fake.transitions = ['Rejected', 'Shipped'].map(closing);
    await expect(tracker.close('OPS-2')).rejects.toThrow('"Rejected" and "Shipped"');
    await (await open({ done_transition: 'shipped' })).close('OPS-2');
    expect(fake.tickets.map(({ status }) => status)).toEqual(['Done', 'Shipped']);
  });
});
