import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, SHARED_PACK, shop } from '@/e2e/support/shop';
import { foldConsultation } from './fold';
import { askQuestion, proposeConstraint, recordFact } from './new';
import { publishConsultation } from './publish';
import { resolveConsultation, vetoConsultation } from './reply';
import { showConsultation } from './show';
import { judgeStage, showStageSummaries } from './stages';

const T1 = { task: 'T-1' };
const ID = '20260302-101500-retry';
const FILE = `${SHARED_PACK}/consultations/${ID}.json`;
const colleagues = (more = {}) =>
  JSON.stringify({
    id: ID,
    status: 'open',
    question: 'Retry?',
    asked_at: '2026-03-02',
    weight: 'blocking',
    round: 'r',
    ...T1,
    ...more,
  });
const withFile = (text) => shop({ git: false, files: { [FILE]: text } });
const publish = async (box, { id }) => (await callIn(box, publishConsultation, { id, into: 'all/default' })).file;

test.each([null, ' '])('a file that says resolved, with the answer %j, is open', async (answer) => {
  const box = withFile(colleagues({ status: 'resolved', answer }));
  expect(blockerIds(await box.bundle())).toContain(`question:${ID}`);
});

test('an answer in a file that is still open is not folded', async () => {
  const fold = { id: ID, as: 'rule', paths: ['**'], into: 'all/default' };
  await expect(callIn(withFile(colleagues({ answer: 'Twice' })), foldConsultation, fold)).rejects.toThrow('no answer');
});

test('a file with a merge conflict blocks its own task, and no other', async () => {
  const box = withFile(`<<<<<<< HEAD\n${colleagues()}`);
  expect(blockerIds(await box.bundle())).toContain(`question:${ID}.json`);
  expect(blockerIds(await box.bundle({ task: 'T-2' })).join()).not.toContain('question');
  await expect(callIn(box, showConsultation, { id: 'retry' })).rejects.toThrow('cannot be read');
});

test('an approval lapses when a question is reworded or taken away', async () => {
  const answered = { status: 'resolved', answer: 'Yes' };
  const box = withFile(colleagues(answered));
  const approval = async () => (await callIn(box, showStageSummaries, T1)).summaries[0].approval;
  await callIn(box, judgeStage, { ...T1, verdict: 'approve' });
  box.write({ [FILE]: colleagues({ ...answered, question: 'Drop the table?' }) });
  expect(await approval()).toBe('lapsed');
  rmSync(box.path(FILE));
  expect(await approval()).toBe('lapsed');
  await callIn(box, judgeStage, { ...T1, verdict: 'approve' });
  expect(await approval()).toBe('approved');
});

test('an answer is refused while the file is broken, and outlasts its absence', async () => {
  const box = shop({ git: false });
  const { id } = await callIn(box, askQuestion, { question: 'Retry?' });
  const file = await publish(box, { id });
  const text = box.read(file);
  box.write({ [file]: '{' });
  await expect(callIn(box, resolveConsultation, { id, text: 'Twice' })).rejects.toThrow('cannot be read');
  rmSync(file);
  await callIn(box, resolveConsultation, { id, text: 'Twice' });
  box.write({ [file]: text });
  expect((await callIn(box, showConsultation, { id })).answer).toBe('Twice');
});

test("what a person types over the agent's words is an answer, and a veto outlasts the file", async () => {
  const box = shop({ git: false });
  const { id } = await callIn(box, proposeConstraint, { ...T1, text: 'Rows stay', risk: 'data-loss' });
  const file = await publish(box, { id });
  const text = box.read(file);
  box.write({ [file]: JSON.stringify({ ...JSON.parse(text), answer: 'Rows go' }) });
  expect((await box.deck(`ask show ${id}`)).stdout).toContain('answered: Rows go');
  box.write({ [file]: text });
  await callIn(box, vetoConsultation, { id, text: 'Convert them' });
  rmSync(file);
  expect(blockerIds(await box.bundle())).toContain(`veto:${id}`);
});

test("a question is not swallowed by one with other signs, a fact, or another task's delegated decision", async () => {
  const history = [{ kind: 'decide', text: 'Yes', at: '2026-03-02' }];
  const box = withFile(colleagues({ task: 'T-2', status: 'resolved', answer: 'Yes', history }));
  await callIn(box, recordFact, { ...T1, text: 'Cards are logged', source: 'log.ts' });
  for (const question of ['Refund if > 5?', 'Refund if < 5?', 'Cards are logged?', 'Retry?'])
    expect([question, (await callIn(box, askQuestion, { ...T1, question })).already]).toEqual([question, false]);
});
