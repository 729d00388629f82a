import { expect, test } from 'vitest';
import { trackerOn } from '@/e2e/fakes/open';

test.for(['42', 'acme/shop', 'acme%2Fshop'])('filters the project %s by state and labels', async (project, t) => {
  const tickets = [{ labels: ['a'] }, { labels: ['a', 'b'] }, { labels: ['a', 'b'], done: true }];
  const keys = { project, state: 'all', labels: ['a', 'b'] };
  const { tracker } = await trackerOn(t, 'gitlab', { tickets: tickets.map((one) => ({ title: 'x', ...one })), keys });
  expect((await tracker.list()).tickets.map(({ id }) => id)).toEqual(['#2', '#3']);
});

test('a body is text, never a quick action', async (t) => {
  const { tracker } = await trackerOn(t, 'gitlab');
  const made = await tracker.create({ title: 'x', body: '/etc/hosts\n/close', labels: [] });
  expect(made).toMatchObject({ done: false, body: '/etc/hosts\n\\/close' });
});

test('a claim loses to a rival whose write lands just after its own', async (t) => {
  const { tracker, fake, id } = await trackerOn(t, 'gitlab');
  fake.afterWrite = () => void setTimeout(() => Object.assign(fake.ticket(1), { holders: ['ben'] }), 50);
  await expect(tracker.claim(id, await tracker.findAccount(id, 'ana'), [])).rejects.toThrow('held by ben');
});
