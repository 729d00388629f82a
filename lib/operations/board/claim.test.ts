import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startFakeTracker } from '@/e2e/fakes';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { teamIn } from '@/e2e/support/people';
import { blockerIds } from '@/e2e/support/shop';
import { waive } from '@/lib/operations/bundles/waivers';
import { call } from '@/lib/operations/call';
import { askQuestion } from '@/lib/operations/consultations/new';
import { publishConsultation } from '@/lib/operations/consultations/publish';
import { delegateConsultation, resolveConsultation } from '@/lib/operations/consultations/reply';
import { deferConsultation } from '@/lib/operations/consultations/triage';
import { createContext } from '@/lib/operations/context';
import { runGates } from '@/lib/operations/gates/run';
import { answerToggles } from '@/lib/operations/toggles/batch';
import { getToggle } from '@/lib/operations/toggles/get';
import { toggleHistory } from '@/lib/operations/toggles/history';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';
import { acceptCriterion, markUnchanged } from './accept';
import { claimTask, releaseTask } from './claim';
import { finishTask } from './done';
import { nextTask } from './next';
import { showTask } from './show';

const id = 'T-1';
const TASK = { id, repos: ['docs'], acceptance: ['It reads well'] };
const inSession = (name) => ({ vars: { DECK_SESSION: name } });
const withTeam = (tasks = [TASK], options = { git: false }) => {
  const box = shopWithBoard(tasks, options);
  return { box, ...teamIn(box) };
};

test.each([
  [{ CLAUDE_CODE_SESSION_ID: 'one' }, { CLAUDE_CODE_SESSION_ID: 'two' }],
  [{}, { DECK_SESSION: 'b' }],
])('an agent with %j keeps its claim from one with %j', async (first, second) => {
  const box = shopWithBoard([TASK], { git: false });
  const claim = (vars) => callIn(box, claimTask, { id }, { vars, role: 'agent' });
  await claim(first);
  await expect(claim(second)).rejects.toThrow('another session');
  expect(await claim(first)).toMatchObject({ already: true });
});

test('of two sessions of one person one wins a claim, until the person releases it', async () => {
  const { bo, agent } = withTeam();
  const claims = await Promise.allSettled(['a', 'b'].map((name) => agent(claimTask, { id }, inSession(name))));
  const [winner, loser] = claims[0].status === 'fulfilled' ? ['a', 'b'] : ['b', 'a'];
  expect(claims.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
    `Bo holds T-1 in another session: ${winner}.`,
  ]);
  expect(await agent(claimTask, { id }, inSession(winner))).toMatchObject({ already: true });
  expect(await bo(claimTask, { id, repos: ['web'] })).toMatchObject({ already: true });
  for (const [operation, input] of [
    [claimTask, { id }],
    [releaseTask, { id }],
    [setToggle, { task: id, id: 'test_depth', value: 'smoke' }],
  ])
    await expect(agent(operation, input, inSession(loser))).rejects.toThrow('another session');
  await bo(releaseTask, { id });
  expect(await agent(claimTask, { id }, inSession(loser))).toMatchObject({ already: false });
});

test('a task’s toggles are its holder’s, except those that a lead chose', async () => {
  const { grace, bo, cy, agent } = withTeam();
  const choice = { task: id, id: 'test_depth', value: 'smoke' };
  await expect(agent(setToggle, choice)).rejects.toThrow('You do not hold T-1');
  await bo(claimTask, { id });
  await agent(setToggle, { ...choice, task: 't-1' });
  expect((await bo(toggleHistory)).changes).toMatchObject([{ task: id, who: "Bo's agent" }]);
  for (const [operation, input, where] of [
    [setToggle, choice],
    [setToggle, { ...choice, task: undefined, session: id }],
    [setToggle, { ...choice, task: undefined }, inSession(id)],
    [unsetToggle, { task: id, id: choice.id }],
    [answerToggles, { task: id, answers: [{ id: 'push_policy', value: 'local' }] }],
    [claimTask, { id, who: 'Bo', repos: ['web'] }],
  ])
    await expect(cy(operation, input, where)).rejects.toThrow('Bo holds T-1');
  await grace(setToggle, { ...choice, value: 'full' });
  await expect(bo(setToggle, choice)).rejects.toThrow('only a lead undoes');
  await expect(agent(unsetToggle, { task: id, id: choice.id })).rejects.toThrow('only a lead undoes');
});

test('an answer with no task named is for one task, and other values stay the session’s', async () => {
  const box = shopWithBoard([TASK, { id: 'T-2', repos: ['web'] }, { id: 'T-3', repos: ['web'] }]);
  const valuesOf = (toggle) =>
    Promise.all(['T-1', 'T-2', 'T-3'].map(async (task) => (await callIn(box, getToggle, { id: toggle, task })).value));
  box.git('docs', 'switch', '-qc', 't-1-reword');
  await callIn(box, setToggle, { id: 'push_policy', value: 'local' }, { cwd: 'docs' });
  await callIn(box, setToggle, { id: 'tracker_writes', value: 'off' }, { cwd: 'docs' });
  expect(await valuesOf('push_policy')).toEqual(['local', 'ask', 'ask']);
  expect(await valuesOf('tracker_writes')).toEqual(['off', 'off', 'off']);
  expect(await callIn(box, getToggle, { id: 'push_policy' }, { cwd: 'docs' })).toMatchObject({ value: 'local' });

  await callIn(box, setToggle, { id: 'push_policy', value: 'draft' }, { cwd: 'web' });
  await box.run({ task: 'T-2' });
  expect(await valuesOf('push_policy')).toEqual(['local', 'draft', 'ask']);
});

test('an acceptance or a “no change” is taken back by its author or a lead', async () => {
  const { grace, bo, cy } = withTeam([{ ...TASK, repos: ['orders'] }]);
  const criterion = { id, criterion: '1' };
  await cy(acceptCriterion, criterion);
  await expect(bo(acceptCriterion, { ...criterion, withdraw: true })).rejects.toThrow('Cy accepted');
  await cy(acceptCriterion, { ...criterion, withdraw: true });
  await cy(acceptCriterion, criterion);
  await grace(acceptCriterion, { ...criterion, withdraw: true });
  await expect(cy(acceptCriterion, criterion)).rejects.toThrow('Grace withdrew');
  await expect(cy(finishTask, { id, accept: ['1'] })).rejects.toThrow('Grace withdrew');

  await grace(markUnchanged, { id, repo: 'web', reason: 'It reads no order' });
  for (const reason of [null, 'Mine'])
    await expect(bo(markUnchanged, { id, repo: 'web', reason })).rejects.toThrow('Grace found');
});

test('a task names who closed it', async () => {
  const { grace, bo } = withTeam();
  await bo(claimTask, { id });
  await grace(finishTask, { id, force: true });
  expect(await bo(showTask, { id })).toMatchObject({ holder: 'Bo', closed: { by: 'Grace', forced: true } });
});

test('a criterion or a repository that leaves a task in flight blocks until a lead waives that', async () => {
  const box = shopWithBoard([{ ...TASK, repos: ['docs', 'web'] }]);
  const edit = (tasks) => box.write({ 'board.yaml': stringify({ tasks }) });
  box.change('docs');
  await box.run();
  await box.bundle();
  edit([]);
  expect(blockerIds(await box.bundle())).toEqual([expect.stringMatching(/^dropped:\w{8}$/), 'dropped:web']);
  edit([{ id, repos: ['docs', 'web'] }]);
  const [blocker, ...others] = blockerIds(await box.bundle());
  expect(others).toEqual([]);
  const { verdict } = await callIn(box, waive, { task: id, blocker, reason: 'Moved to T-2' });
  expect(verdict).toMatchObject({ ready: true, waivers: [{ why: expect.stringContaining('It reads well') }] });
  box.change('docs');
  await box.run();
  expect((await box.bundle()).verdict.state).toBe('ready_with_waivers');
});

test('only a lead who releases a task lets it be planned anew', async () => {
  const { box, grace, agent } = withTeam([TASK], {});
  const dropped = async () => blockerIds(await box.bundle()).filter((each) => each.startsWith('dropped:'));
  await agent(claimTask, { id });
  box.change('docs');
  await agent(releaseTask, { id });
  box.write({ 'board.yaml': stringify({ tasks: [{ id, repos: ['docs'] }] }) });
  await agent(claimTask, { id });
  expect(await dropped()).toHaveLength(1);
  await grace(releaseTask, { id, force: true });
  expect(await dropped()).toEqual([]);
});

describe('a task that was made of a question', () => {
  async function deferred(box, needed_by = [id]) {
    const asked = await callIn(box, askQuestion, { question: 'Which language?', weight: 'deferrable' });
    return { question: asked.id, made: (await callIn(box, deferConsultation, { id: asked.id, needed_by })).task.id };
  }

  test('is closed by the answer of its holder, and opens again without it', async () => {
    const { box, cy } = withTeam();
    const { question, made } = await deferred(box);
    await cy(claimTask, { id: made });
    await expect(cy(finishTask, { id: made })).rejects.toMatchObject({ next: expect.stringContaining('ask resolve') });
    await cy(resolveConsultation, { id: question, text: 'French' });
    expect((await cy(nextTask)).task?.id).toBe(id);
    await cy(delegateConsultation, { id: question });
    expect((await cy(showTask, { id: made })).status).toBe('open');
  });

  test('is closed by the answer although its gates ran, and names who gave it', async () => {
    const { box, cy, grace } = withTeam([TASK], {});
    const { question, made } = await deferred(box);
    await cy(claimTask, { id: made });
    await callIn(box, runGates, { task: made });
    await grace(resolveConsultation, { id: question, text: 'French' });
    expect(await cy(showTask, { id: made })).toMatchObject({ status: 'done', closed: { by: 'Grace' } });
  });

  test('stays open with commits of its own, and the answer says so', async () => {
    const { box } = withTeam([TASK], {});
    const { question, made } = await deferred(box);
    box.change('docs', `${made}: Translate`);
    await callIn(box, runGates, { task: made });
    const context = createContext(box.env(), { name: 'Ada', role: 'admin' });
    await call(resolveConsultation, context, { id: question, text: 'French' });
    expect(context.knowledge.warnings).toMatchObject([{ message: expect.stringContaining('stays open') }]);
    expect((await callIn(box, showTask, { id: made })).status).toBe('open');
  });

  test('needs no bundle when the answer was typed into its file', async () => {
    const { box } = withTeam();
    const { question, made } = await deferred(box);
    const { file } = await callIn(box, publishConsultation, { id: question, into: 'all/default' });
    box.write({ [file]: JSON.stringify({ ...JSON.parse(box.read(file)), status: 'resolved', answer: 'French' }) });
    expect(await callIn(box, finishTask, { id: made })).toMatchObject({ answered: true, task: { status: 'done' } });
  });

  test('is closed on its tracker, and the answer outlasts a tracker that is down', async () => {
    const fake = await startFakeTracker('github', { tickets: [] });
    onTestFinished(() => fake.stop());
    const box = shopWithBoard([], { descriptor: { backlog: [fake.backlog] }, git: false });
    Object.assign(box.vars, fake.vars);
    const { question } = await deferred(box, []);
    await callIn(box, resolveConsultation, { id: question, text: 'French' });
    expect(fake.tickets[0].done).toBe(true);
    await fake.stop();
    expect(await callIn(box, resolveConsultation, { id: question, text: 'Dutch' })).toMatchObject({ answer: 'Dutch' });
  });
});
