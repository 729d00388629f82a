import { describe, expect, test } from 'vitest';
import { question, round } from '@/e2e/support/ask';
import { shopWithBoard } from '@/e2e/support/board';
import { teamIn } from '@/e2e/support/people';
import { blockerIds } from '@/e2e/support/shop';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { summaryMarkdown } from '@/lib/engine/consultations/stages';
import { claimTask } from '@/lib/operations/board/claim';
import { foldConsultation } from './fold';
import { showInbox } from './inbox';
import { askQuestion } from './new';
import { publishConsultation } from './publish';
import { decideConsultation, delegateConsultation, resolveConsultation, vetoConsultation } from './reply';
import { showAnswerForm, showConsultation } from './show';
import { askRound, judgeStage, setRoute, showStageSummaries } from './stages';
import { classifyConsultation } from './triage';

const task = 'T-1';
const LEADS = 'only a lead undoes what a lead decided';
const INTO = { into: 'all/default' };

/** Bo holds the task. */
async function held() {
  const box = shopWithBoard([{ id: task, repos: ['docs'] }], { git: false });
  const team = teamIn(box);
  await team.bo(claimTask, { id: task });
  const ask = async (more = {}) =>
    (await team.agent(askQuestion, { task, question: 'Keep logs how long?', ...more })).id;
  const asked = async () => blockerIds(await box.bundle()).filter((id) => /^(question|veto|approval):/.test(id));
  const caveats = async () => (await box.bundle()).verdict.qualifiers.join('\n');
  return { box, ...team, ask, asked, caveats };
}

describe('what a lead decided', () => {
  test.each(['stop', 'change'])(
    'a %s stands against the holder, and the bundle tells who lifted it',
    async (verdict) => {
      const { grace, hal, bo, ask, asked, caveats } = await held();
      await ask();
      await grace(judgeStage, { task, verdict, text: 'We buy this in' });
      for (const input of [
        { verdict: 'approve' },
        { verdict: 'approve', stage: 'spec' },
        { verdict: 'change', text: 'Go' },
      ])
        await expect(bo(judgeStage, { task, ...input })).rejects.toThrow(LEADS);
      expect(await asked()).toEqual(['approval:intent']);
      expect((await bo(showInbox)).items.map(({ kind }) => kind)).toEqual(['single']);
      await hal(judgeStage, { task, verdict: 'approve' });
      expect(await asked()).toEqual([]);
      expect(await caveats()).toMatch(/Grace .* the intent \(We buy this in\), and Hal then approved it/);
    },
  );

  test('a stop of format 1, which has no role, is a lead’s when its author is one', async () => {
    const { db, grace, bo, ask } = await held();
    await ask();
    await grace(judgeStage, { task, verdict: 'stop' });
    db.$client.exec("update stage_events set event = json_remove(event, '$.role')");
    await expect(bo(judgeStage, { task, verdict: 'approve' })).rejects.toThrow(LEADS);
  });

  test('a member lifts their own stop, and approves the spec over a lead’s approval of the intent', async () => {
    const { grace, bo, ask, asked } = await held();
    await ask();
    await grace(judgeStage, { task, verdict: 'approve' });
    await expect(bo(judgeStage, { task, verdict: 'stop', stage: 'intent' })).rejects.toThrow(LEADS);
    await bo(judgeStage, { task, verdict: 'stop' });
    await bo(judgeStage, { task, verdict: 'approve' });
    expect(await asked()).toEqual([]);
  });

  test('an answer is replaced by a lead alone, and the bundle keeps the earlier one in sight', async () => {
    const { grace, hal, bo, ask, caveats } = await held();
    const id = await ask({ owner: 'Bo' });
    await bo(resolveConsultation, { id, text: '7 days' });
    await bo(resolveConsultation, { id, text: '14 days' });
    await grace(resolveConsultation, { id, text: '30 days' });
    await expect(bo(resolveConsultation, { id, text: '14 days', who: 'Grace' })).rejects.toThrow(LEADS);
    await expect(bo(delegateConsultation, { id })).rejects.toThrow(LEADS);
    expect(await bo(showAnswerForm, { id })).toMatchObject([
      { may_answer: false, ruled: expect.stringContaining('Grace') },
    ]);
    await hal(resolveConsultation, { id, text: '60 days' });
    expect(await caveats()).toMatch(/Grace replaced the answer of Bo \(14 days\).*\nHal replaced the answer of Grace/);
  });

  test('what a lead approved is not changed under the approval', async () => {
    const { grace, bo, agent } = await held();
    const { questions } = await agent(askRound, round([question('Keep?'), question('Log?')]));
    const [answered, delegated] = questions.map(({ id }) => id);
    await bo(resolveConsultation, { id: answered, text: 'keep' });
    await bo(delegateConsultation, { id: delegated });
    await agent(decideConsultation, { id: delegated, text: 'keep' });
    await grace(judgeStage, { task, verdict: 'approve' });
    await expect(bo(resolveConsultation, { id: answered, text: 'delete' })).rejects.toThrow(LEADS);
    await expect(agent(decideConsultation, { id: delegated, text: 'delete' })).rejects.toThrow(LEADS);
  });

  test('a route and a weight stay as a lead set them', async () => {
    const { grace, bo, agent, ask } = await held();
    await grace(setRoute, { task, route: 'highway' });
    await expect(bo(setRoute, { task, route: 'off-road' })).rejects.toThrow(LEADS);
    const id = await ask();
    await grace(classifyConsultation, { id, weight: 'blocking' });
    await agent(classifyConsultation, { id, weight: 'blocking' });
    const own = await grace(askQuestion, { task, question: 'Is it legal?', weight: 'blocking' });
    for (const each of [id, own.id])
      await expect(bo(classifyConsultation, { id: each, weight: 'design' })).rejects.toThrow(LEADS);
  });

  test('a published file neither takes a lead’s answer back, nor puts words into their mouth', async () => {
    const { box, grace, agent, ask, asked } = await held();
    const id = await ask();
    const { file } = await agent(publishConsultation, { id, ...INTO });
    const unanswered = box.read(file);
    await grace(resolveConsultation, { id, text: '30 days' });
    const answered = JSON.parse(box.read(file));
    box.write({ [file]: unanswered });
    expect(await agent(showConsultation, { id })).toMatchObject({ answer: '30 days' });
    box.write({ [file]: JSON.stringify({ ...answered, answer: '14 days' }) });
    expect(await agent(showConsultation, { id })).toMatchObject({ answer: '14 days', answered_by: null });
    expect(await asked()).toEqual([`question:${id}`]);
    await grace(resolveConsultation, { id, text: '14 days' });
    expect(await asked()).toEqual([]);
  });
});

describe('a veto', () => {
  async function vetoed(beforeVeto = async (_team) => {}) {
    const team = await held();
    const id = await team.ask();
    await team.bo(delegateConsultation, { id });
    await team.agent(decideConsultation, { id, text: '14 days' });
    await beforeVeto(team);
    await team.grace(vetoConsultation, { id, text: '30 days' });
    return { ...team, id };
  }

  test('stays beside the new decision, and blocks, until somebody of its rank approves that', async () => {
    const { box, grace, bo, agent, id, asked } = await vetoed();
    await expect(bo(resolveConsultation, { id, text: '14 days' })).rejects.toThrow(LEADS);
    await agent(decideConsultation, { id, text: 'Keeping 14 days' });
    const both = /Grace vetoed “14 days”, and wants “30 days”. Then Bo\\?'s agent decided: Keeping 14 days/;
    expect(summaryMarkdown(task, (await bo(showStageSummaries, { task })).summaries[0])).toMatch(both);
    expect(bundleMarkdown(await box.bundle())).toMatch(both);
    expect(await asked()).toEqual(['approval:intent']);
    await expect(bo(judgeStage, { task, verdict: 'approve' })).rejects.toThrow(LEADS);
    await expect(bo(vetoConsultation, { id, text: '15 days' })).rejects.toThrow(LEADS);
    await grace(judgeStage, { task, verdict: 'approve' });
    expect(await asked()).toEqual([]);
  });

  test('revives no earlier approval when the agent repeats its words', async () => {
    const { agent, id, asked } = await vetoed(({ bo }) => bo(judgeStage, { task, verdict: 'approve' }));
    await agent(decideConsultation, { id, text: '14 days' });
    expect(await asked()).toEqual(['approval:intent']);
  });
});

test('an agent’s words, and words recorded for another, are not cited as a person’s own', async () => {
  const { box, grace, bo, agent, ask } = await held();
  const id = await ask({ options: ['week', 'month'] });
  await bo(delegateConsultation, { id });
  await agent(decideConsultation, { id, text: 'week' });
  await grace(foldConsultation, {
    id,
    ...INTO,
    as: 'toggle',
    group: 'quality',
    impact: { week: 'Less', month: 'More' },
  });
  await bo(resolveConsultation, { id: await ask({ question: 'Ship?' }), text: 'Yes', who: 'Grace' });
  const bundle = await box.bundle();
  expect(bundle.citations).toMatchObject([{ answered_by: "Bo's agent", decided: true }]);
  expect(bundleMarkdown(bundle).replaceAll('\\', '')).toContain('Grace (recorded by Bo) answered: Yes');
  expect(bundleMarkdown(bundle)).not.toContain('Bo answered');
});
