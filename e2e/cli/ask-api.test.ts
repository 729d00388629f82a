import { expect, onTestFinished, test } from 'vitest';
import { question } from '@/e2e/support/ask';
import { startServer } from '@/e2e/support/server';
import { shop } from '@/e2e/support/shop';

test('over the API an agent asks and decides, a lead answers, and the activity and the doctor tell of it', async () => {
  const box = shop({ git: false, descriptor: { decisions: ['adr'] } });
  const server = await startServer(box);
  onTestFinished(() => server.stop());
  const tokens = { agent: await server.token('agent'), lead: await server.token('lead') };
  const send = async (role, path, body = undefined) => {
    const headers = { authorization: `Bearer ${tokens[role]}`, 'content-type': 'application/json' };
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    return { code: response.status, body: await response.json() };
  };

  const [{ id }] = (
    await send('agent', '/stages/%2331/rounds', { theme: 'Refunds', questions: [question('Keep rows?')] })
  ).body.questions;
  const refused = [
    [`/questions/${id}/resolve`, { text: 'keep' }],
    [`/questions/${id}/delegate`, {}],
    ['/stages/%2331/verdict', { verdict: 'approve' }],
    ['/stages/%2331/off-road', { route: 'off-road' }],
  ];
  for (const [path, body] of refused) expect((await send('agent', path, body)).code).toBe(403);
  expect((await send('agent', `/questions/${id}/decide`, { text: 'keep' })).code).toBe(409);
  await send('lead', `/questions/${id}/delegate`, {});
  expect((await send('agent', `/questions/${id}/decide`, { text: 'keep' })).body).toMatchObject({
    state: 'decided',
    task: '#31',
  });
  expect((await send('agent', `/questions/${id}`)).body).toEqual(await box.json(`ask show ${id}`));
  expect((await send('lead', `/questions/${id}/publish`, { into: '.', or_path: true })).code).toBe(400);

  expect((await box.json('activity --shortcuts')).shortcuts).toContainEqual(
    expect.objectContaining({ kind: 'delegated', owner: 'lead', state: 'stands' }),
  );
  expect((await box.deck('activity')).stdout).toContain('left “Keep rows?” to the agent');
  expect((await box.deck('doctor')).stdout).toContain('The decision folder adr does not exist');
});
