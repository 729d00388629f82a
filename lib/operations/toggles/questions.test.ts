import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { SHARED_PACK, shop } from '@/e2e/support/shop';
import { askPlan, pendingToggles } from './ask-plan';
import { answerToggles } from './batch';

const FILE = '.deck/choices.yaml';
const ids = ({ questions }) => questions.map(({ id }) => id);
const BACKFILL = {
  id: 'backfill',
  title: 'Backfill of old rows',
  values: ['lazy', 'eager'],
  default: 'ask',
  stage: ['plan'],
  applies_to: ['**/migrations/*'],
  impact: { lazy: 'The first read is slow.' },
  question: { options: [{ value: 'lazy' }, { value: 'eager', label: 'Before release', description: 'It waits.' }] },
};
const workspace = (choices = {}, descriptor = {}) =>
  shop({
    git: false,
    choices,
    descriptor,
    files: { [`${SHARED_PACK}/config/toggles.yaml`]: JSON.stringify({ toggles: [BACKFILL] }) },
  });

test("a question is in the catalog's words, and is asked only for its files", async () => {
  const box = workspace({ values: { requirement_link: 'off' } });
  expect((await callIn(box, askPlan, { stage: 'plan', files: ['migrations/1.sql'] })).questions).toEqual([
    {
      id: 'backfill',
      risk: 'low',
      header: 'Backfill of ',
      question: 'Backfill of old rows',
      multiSelect: false,
      options: [
        { value: 'lazy', label: 'lazy', description: 'The first read is slow.' },
        { value: 'eager', label: 'Before release', description: 'It waits.' },
      ],
    },
  ]);
  expect(ids(await callIn(box, askPlan, { stage: 'plan', files: ['a.ts'] }))).toEqual([]);
  await expect(callIn(box, askPlan, { stage: 'plann' })).rejects.toThrow('Unknown stage');
});

test("the riskiest are asked, and those past the budget are assumed at the catalog's default", async () => {
  const box = workspace({
    values: { question_budget: 1, plan_approval: 'ask', unit_tests: 'ask' },
    repos: { web: { question_budget: 9 } },
  });
  const plan = await callIn(box, askPlan, { stage: 'plan' });
  expect([plan.budget, ids(plan)]).toEqual([1, ['plan_approval']]);
  expect(plan.assumed.map(({ id, value }) => `${id} ${value}`)).toEqual([
    'unit_tests opportunistic',
    'requirement_link ask',
    'backfill ask',
  ]);
  await expect(callIn(box, askPlan, { stage: 'plan', repo: 'web' })).rejects.toThrow('not a value of question_budget');
});

test('a question waits for what it depends on, and needs two answers', async () => {
  const targets = [{ host: 'rig1', role: 'Staging' }, { host: 'rig2' }];
  const plan = (choices, descriptor) => callIn(workspace(choices, descriptor), askPlan, { stage: 'verify' });
  expect(ids(await plan({ values: { gate_level: 'build' } }, { targets }))).toEqual([]);
  expect(ids(await plan({}, {}))).toEqual(['deploy_mode']);
  expect((await plan({}, { targets })).questions[1].options).toMatchObject([
    { value: 'rig1', label: 'rig1', description: 'Staging' },
    { value: 'rig2', description: expect.stringContaining('run against this host') },
  ]);
});

test('answers are saved together or not at all, and never by an agent', async () => {
  const box = workspace();
  const before = box.read(FILE);
  const answers = [
    { id: 'backfill', value: 'lazy', why: 'The table is large' },
    { id: 'doc_sync', value: 'required' },
  ];
  const answer = (input, role = 'lead') => callIn(box, answerToggles, { team: true, answers, ...input }, { role });
  await expect(answer({ answers: [...answers, { id: 'push_policy', value: 'force' }] })).rejects.toThrow('not a value');
  await expect(answer({ answers: [answers[0], { ...answers[1], seen: 'older' }] })).rejects.toThrow('meanwhile');
  await expect(answer({}, 'member')).rejects.toThrow('Only a lead');
  await expect(answer({ team: false, task: 'T-1' }, 'agent')).rejects.toThrow("may not answer a toggle's question");
  expect(box.read(FILE)).toBe(before);
  await answer({});
  expect(ids(await callIn(box, pendingToggles))).toEqual(['deploy_mode', 'push_policy', 'requirement_link']);
});
