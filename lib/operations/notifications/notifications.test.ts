import { EventEmitter, once } from 'node:events';
import { Webhook } from 'standardwebhooks';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { findJob } from '@/db/queries/jobs';
import { findRunStart } from '@/db/queries/runs';
import { startReceiver } from '@/e2e/fakes/receiver';
import { callIn } from '@/e2e/support/fixtures';
import { sql } from '@/e2e/support/http';
import { gate, shop } from '@/e2e/support/shop';
import { listActivity } from '@/lib/operations/activity/list';
import { askQuestion, proposeConstraint, recordFact } from '@/lib/operations/consultations/new';
import { decideConsultation, delegateConsultation, resolveConsultation } from '@/lib/operations/consultations/reply';
import { createContext } from '@/lib/operations/context';
import { doctor } from '@/lib/operations/doctor/check';
import { recordRun } from '@/lib/operations/runs/record';
import { startJob } from '@/lib/operations/shared/jobs';
import { addChannel, changeChannel, listChannels, removeChannel } from './channels';
import { deliveryJob, jobKeyOf } from './deliver';
import { listDeliveries, retryDelivery, testChannel } from './deliveries';
import { ChangeWatcher } from './watcher';

const ADDRESS = 'https://deck.example.com';

afterEach(() => vi.useRealTimers());

/** A shop with one channel, and the server's two loops to turn by hand. */
async function setUp({ kind = 'webhook', before = async (_box) => {}, ...channel } = {}) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  const box = shop({ gates: [gate('unit')], repos: { web: { path: 'web' } } });
  await before(box);
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const call = (operation, input) => callIn(box, operation, input);
  const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
  pass(1);
  const added = await call(addChannel, { name: 'team', kind, url: ` ${receiver.url}\r\n`, ...channel });
  const context = () => createContext(box.env(), { name: 'deck', role: 'member' });
  const db = await context().records();
  const watchers = [new ChangeWatcher(ADDRESS), new ChangeWatcher(ADDRESS)];
  const work = async () => {
    for (let job = startJob(db, context, [deliveryJob]); job; job = startJob(db, context, [deliveryJob])) await job;
  };
  const settle = async () => {
    for (const seconds of [0, 6])
      for (const watcher of watchers) await watcher.poll(context(), Date.now() + seconds * 1000);
    await work();
  };
  const log = async () => (await call(listDeliveries, {})).deliveries;
  const summaries = () => receiver.requests.map(({ body }) => body.data.summary);
  return { box, db, receiver, added, call, pass, work, settle, log, summaries };
}

test('questions, answers and decisions are each told once, signed, and nothing from before the channel is', async () => {
  const before = (box) => callIn(box, askQuestion, { question: 'An old one?' });
  const { receiver, added, call, settle } = await setUp({ before });
  const { id } = await call(askQuestion, { question: 'Round up?', task: '#31', weight: 'blocking' });
  await call(recordFact, { text: 'Prices are cents.', source: 'schema.sql' });
  await settle();
  await call(delegateConsultation, { id });
  await call(decideConsultation, { id, text: 'Half to even.' });
  await call(resolveConsultation, { id, text: 'Up.' });
  await call(proposeConstraint, { task: '#31', text: 'Keep the old column.', risk: 'data-loss' });
  await settle();
  await settle();

  const told = receiver.requests.map(({ raw, headers }) => new Webhook(added.secret).verify(raw, headers));
  expect(told.map(({ type, data }) => [type, data.text ?? data.question])).toEqual([
    ['question.asked', 'Round up?'],
    ['question.answered', 'Round up?'],
    ['decision.made', 'Half to even.'],
    ['question.answered', 'Up.'],
    ['decision.made', 'Keep the old column.'],
  ]);
  expect(told[0].data).toMatchObject({ task: '#31', url: `${ADDRESS}/questions/${id}`, weight: 'blocking' });
});

test("people's words cannot ping or link in Slack, and a long one fits its section", async () => {
  const { receiver, call, settle } = await setUp({ kind: 'slack', topics: ['question.asked'] });
  const { id } = await call(askQuestion, { question: `<!channel> & <@U1>${'&'.repeat(5000)}`, task: '<!here>' });
  await call(resolveConsultation, { id, text: 'Not a topic of this channel.' });
  await settle();
  const [{ raw, body, headers }, ...more] = receiver.requests;
  expect([more, headers['webhook-signature'], raw.match(/<[!@]/)]).toEqual([[], undefined, null]);
  expect(body.text).toBe('Ada asks a question on &lt;!here&gt;');
  expect(body.blocks[0].text.text).toContain(`<${ADDRESS}/questions/${id}|`);
  expect(body.blocks[1].text.text).toMatch(/^&lt;!channel&gt; &amp; &lt;@U1&gt;(&amp;){1,590}…$/);
});

test('a verdict is told once for each change, and not while a run is under way', async () => {
  const before = (box) => {
    box.change('web');
    return box.run();
  };
  const { box, db, call, pass, settle, summaries } = await setUp({ before });
  await settle();
  box.change('web');
  const { id } = await box.run();
  await settle();
  expect(summaries()).toEqual([]);

  const start = { ...findRunStart(db, id), machine: 'runner', started: new Date().toISOString() };
  await call(recordRun, { id: 'half', start });
  box.change('web');
  await box.bundle();
  await settle();
  expect(summaries()).toEqual([]);

  // Its heart has stopped.
  pass(40);
  await settle();
  box.breakGate('unit', 'web');
  await box.run();
  await settle();
  box.mendGate('unit', 'web');
  await box.run();
  await settle();
  expect(summaries()).toEqual(['T-1 is NOT READY, and was READY', 'T-1 is READY, and was NOT READY']);

  // No event tells of an edit to a pack.
  box.setGates([gate('unit'), gate('lint')]);
  pass(70);
  await settle();
  expect(summaries().slice(2)).toEqual(['T-1 is NOT READY, and was READY']);
});

test('a READY that could not be delivered never arrives after the NOT READY that followed it', async () => {
  const { box, receiver, call, pass, work, settle, log } = await setUp();
  receiver.replies.push({ status: 503, headers: { 'retry-after': '600' } });
  box.change('web');
  await box.run();
  await settle();
  box.change('web');
  await box.bundle();
  await settle();
  pass(601);
  await work();
  const deliveries = await log();
  expect(deliveries.map(({ state }) => state)).toEqual(['delivered', 'superseded']);
  expect(receiver.requests.map(({ body }) => body.data.state)).toEqual(['ready', 'not_ready']);
  await expect(call(retryDelivery, { id: deliveries[1].id })).rejects.toThrow('has changed since');
});

test('a delivery backs off under one id, is given up, and can be retried by hand', async () => {
  const { receiver, call, pass, work, settle, log } = await setUp();
  receiver.replies.push({ status: 429, headers: { 'retry-after': '20' } }, ...Array(7).fill({ status: 500 }));
  await call(askQuestion, { question: 'Round up?' });
  await settle();
  for (const [index, seconds] of [20, 60, 300, 1800, 7200, 21_600, 43_200].entries()) {
    const [{ next_try, attempts }] = await log();
    const setAt = Date.parse(next_try) - seconds * 1000;
    expect([setAt >= Date.parse(attempts.at(-1).at), setAt <= Date.now()]).toEqual([true, true]);
    await work();
    expect(receiver.requests).toHaveLength(index + 1);
    pass(seconds + 1);
    await work();
  }
  const [failed] = await log();
  expect(failed).toMatchObject({ state: 'failed', next_try: null, attempts: { length: 8 } });
  const findings = async () => (await call(doctor, {})).areas.find(({ id }) => id === 'notifications').findings;
  expect(await findings()).toMatchObject([
    { message: expect.stringContaining('answered 500'), command: 'deck notify test team' },
    { message: expect.stringContaining('No server is running') },
  ]);

  expect(await call(retryDelivery, { id: failed.id })).toMatchObject({ state: 'delivered' });
  expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id']))).toEqual(new Set([failed.id]));
  expect(await findings()).toHaveLength(1);
  await expect(call(retryDelivery, { id: failed.id })).rejects.toThrow('has been delivered');
});

test('a test and a retry report their own try, while a server has the job or the channel', async () => {
  const { db, receiver, call, work, settle, log } = await setUp({ kind: 'slack' });
  receiver.replies.push({ status: 404 });
  await call(askQuestion, { question: 'One?' });
  await settle();
  const [failed] = await log();

  const held = new EventEmitter();
  receiver.replies.push({ after: once(held, 'answer') }, { status: 401 });
  await call(askQuestion, { question: 'Two?' });
  const busy = settle();
  await vi.waitFor(() => expect(receiver.requests).toHaveLength(2), { timeout: 30_000 });
  expect(await call(testChannel, { name: 'team' })).toMatchObject({ state: 'failed', attempts: [{ status: 401 }] });
  const retried = call(retryDelivery, { id: failed.id });
  await vi.waitFor(() => expect(findJob(db, jobKeyOf(failed.id))).toBeDefined(), { timeout: 30_000 });
  // The server goes on to that job as soon as the channel is free.
  held.emit('answer');
  expect(await retried).toMatchObject({ state: 'delivered' });
  await busy;
  await work();
  expect(receiver.requests).toHaveLength(4);
});

test("Slack's refusal is not retried, a pause tells nothing, and removal drops what waits", async () => {
  const { box, receiver, call, settle, log } = await setUp({ kind: 'slack' });
  receiver.replies.push({ status: 404, body: 'no_service' }, { status: 500 });
  await call(askQuestion, { question: 'One?' });
  await settle();
  await call(changeChannel, { name: 'team', paused: true });
  await call(askQuestion, { question: 'Two?' });
  await settle();
  await call(changeChannel, { name: 'team', paused: false });
  await call(askQuestion, { question: 'Three?' });
  await settle();
  expect((await log()).map(({ state }) => state)).toEqual(['waiting', 'failed']);
  await call(removeChannel, { name: 'team' });
  expect([await log(), sql(box, 'select * from jobs')]).toEqual([[], []]);
});

test('a redirect is not followed, and neither URL nor secret is shown again, whatever goes wrong', async () => {
  const { box, receiver, added, call } = await setUp();
  receiver.replies.push({ status: 307, headers: { location: receiver.url }, body: 'hidden-part' });
  const redirected = await call(testChannel, { name: 'team' });
  expect([redirected.state, receiver.requests.length]).toEqual(['failed', 1]);
  receiver.close();
  const refused = await call(testChannel, { name: 'team' });
  expect(refused.attempts).toMatchObject([{ status: null, error: expect.stringContaining('No connection') }]);

  const mistakes = [
    { name: receiver.url, url: receiver.url },
    { name: 'team', url: receiver.url },
    { name: 'other', url: receiver.url.replace('http://', '') },
    { name: 'other', url: receiver.url.replace('//', '//ada:hidden-part@') },
    { name: 'other', url: receiver.url, topics: [] },
  ];
  const errors = [];
  for (const input of mistakes)
    errors.push(await call(addChannel, { kind: 'slack', ...input }).catch((error) => error));
  expect(errors.map(({ code }) => code)).toEqual(['invalid_input', 'conflict', ...Array(3).fill('invalid_input')]);
  const shown = JSON.stringify([
    errors.map(({ message, next }) => message + next),
    { ...added, secret: null },
    ...(await Promise.all([listChannels, listDeliveries, listActivity, doctor].map((each) => call(each, {})))),
    ...['audit', 'events', 'jobs'].map((table) => sql(box, `select * from ${table}`)),
  ]);
  expect(shown).toContain('tested the channel “team”; it was not delivered');
  expect(shown).not.toContain('hidden-part');
  expect(shown).not.toContain(added.secret.slice(6));
});
