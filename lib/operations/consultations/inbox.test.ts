import { expect, test } from 'vitest';
import { question, round } from '@/e2e/support/ask';
import { shopWithBoard } from '@/e2e/support/board';
import { callIn } from '@/e2e/support/fixtures';
import { showInbox } from './inbox';
import { askQuestion } from './new';
import { decideConsultation, delegateConsultation } from './reply';
import { askRound, judgeStage } from './stages';

test("the inbox has what is a member's own, blocking first, until the stage is approved", async () => {
  const tasks = [
    { id: 'T-1', assignee: 'ada' },
    { id: 'T-2', assignee: 'bo' },
  ];
  const box = shopWithBoard(tasks, { git: false });
  const titles = async (input = {}, role = 'member') =>
    (await callIn(box, showInbox, input, { role })).items.map(({ title }) => title);
  const [{ id }] = (await callIn(box, askRound, round([question('Keep rows?')]))).questions;
  await callIn(box, askQuestion, { task: 'T-1', question: 'Which colour?' });
  await callIn(box, askQuestion, { task: 'T-2', question: 'Which font?' });
  expect(await titles()).toEqual(['Refunds', 'Which colour?']);
  expect(await titles({ offset: 1, limit: 1 })).toEqual(['Which colour?']);
  expect(await titles({}, 'viewer')).toEqual([]);

  await callIn(box, delegateConsultation, { id });
  await callIn(box, decideConsultation, { id, text: 'Archive them' });
  expect(await titles({ view: 'blocking' })).toEqual(['The intent of T-1 waits for approval']);
  expect(await titles({ view: 'veto', query: 'archived' })).toEqual(['Refunds']);

  await callIn(box, judgeStage, { task: 'T-1', verdict: 'approve' });
  expect((await callIn(box, showInbox, {})).counts).toEqual({ mine: 2, blocking: 0, veto: 0, unfolded: 1, all: 3 });
});
