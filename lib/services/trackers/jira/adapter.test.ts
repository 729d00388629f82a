import { describe, expect, test } from 'vitest';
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
