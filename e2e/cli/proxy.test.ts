// @module-tag slow

import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startFakeTracker } from '../fakes';
import { behindProxy, startProxy } from '../fakes/proxy';
import { json, startServer } from '../fakes/server';
import { sandbox } from '../support/fixtures';

async function setUp(kind) {
  const [proxy, fake] = await Promise.all([startProxy(), startFakeTracker(kind, { tickets: [{ title: 'Refunds' }] })]);
  onTestFinished(() => Promise.all([proxy.stop(), fake.stop()]));
  const boardAt = (address) =>
    stringify({ repos: {}, backlog: [JSON.parse(JSON.stringify(fake.backlog).replace(fake.url, address))] });
  const box = sandbox({ '.deck/workspace.yaml': boardAt(behindProxy(fake.url)) });
  Object.assign(box.vars, fake.vars, { HTTP_PROXY: proxy.url });
  return { proxy, fake, box, boardAt };
}

test('trackers, notifications, executors and the team server are reached through the proxy', async () => {
  const { proxy, box } = await setUp('github');
  const service = await startServer(({ path }) =>
    path.startsWith('/api/') ? json({ code: 'refused', detail: 'The server has answered.', next: '' }, 400) : json({}),
  );
  onTestFinished(() => service.stop());
  const url = behindProxy(service.url);
  box.write({
    '.deck/executors.yaml': stringify({ executors: [{ name: 'own', adapter: 'openai', url, model: 'm' }] }),
  });

  expect((await box.deck('board list')).stdout).toContain('Refunds');
  await box.deck(`notify add bot --kind webhook --url ${url}/hook`);
  expect((await box.deck('notify test bot')).stdout).toBe('Delivered.\n');
  await box.deck('advisor doctor');
  const remote = await box.deck('notify list', { vars: { DECK_SERVER: url, DECK_TOKEN: 'token' } });
  expect(remote.stderr).toContain('The server has answered.');
  expect(proxy.seen).toEqual(expect.arrayContaining([`POST ${url}/hook`, `GET ${url}/models`]));
});

test("a proxy's fault is named as its own, without its password, and loopback and NO_PROXY pass it by", async () => {
  const { proxy, fake, box, boardAt } = await setUp('gitlab');
  const said = async (vars) => Object.values(await box.deck('board list', { vars })).join();
  const wrong = `ana:hunter2222@${proxy.host}`;
  const refused = await said({ http_proxy: wrong });
  expect(refused).toContain('the proxy answered 407');
  expect(refused).not.toContain('hunter');
  expect(await said({ HTTP_PROXY: 'ftp://ana:hunter2222@proxy' })).toContain('(HTTP_PROXY is not an address');
  box.write({ '.deck/workspace.yaml': boardAt(behindProxy(fake.url).replace('http', 'https')) });
  expect(await said({ HTTPS_PROXY: proxy.url })).toContain('the proxy answered 403');

  // The fake's own socket, under a name that deck does not take for loopback.
  box.write({ '.deck/workspace.yaml': boardAt(fake.url.replace('127.0.0.1', '0.0.0.0')) });
  expect(await said({ NO_PROXY: 'example.com, 0.0.0.0' })).toContain('Refunds');
  box.write({ '.deck/workspace.yaml': boardAt(fake.url) });
  expect(await said({})).toContain('Refunds');
  expect(proxy.seen).toEqual([]);

  box.write({ '.deck/workspace.yaml': boardAt(behindProxy(fake.url)) });
  proxy.stop();
  expect(await said({})).toContain(`ECONNREFUSED at the proxy ${proxy.host}`);
});
