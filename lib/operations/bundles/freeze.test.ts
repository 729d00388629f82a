import { describe, expect, test } from 'vitest';
import { BROKEN, blocker, clonedShop, expectReady, UNIT } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { askQuestion } from '@/lib/operations/consultations/new';
import { setToggle } from '@/lib/operations/toggles/set';
import { acknowledge, withdrawAcknowledgement } from './acknowledge';
import { withdrawWaiver } from './waivers';

const FAILURE = 'failed:unit@api';
const SMOKE = { id: 'smoke', from_level: 'behavior', per_repo: 'true' };

describe('a task that is reopened and closed again on its board', () => {
  async function reopened({ isWaived = true } = {}) {
    const box = clonedShop({ remote: false, gates: [UNIT, SMOKE], tasks: [{ id: 'T-1' }] });
    const setTask = (keys) => {
      box.editPolicy({ tasks: [{ id: 'T-1', ...keys }] });
      return box.bundle();
    };
    box.branch('api', { files: BROKEN });
    await box.run();
    if (isWaived) await box.waive(FAILURE);
    const first = await setTask({ status: 'done' });
    expect([first.verdict.ready, (await setTask({ status: 'open' })).frozen]).toEqual([isWaived, null]);
    return { box, first, close: (keys = {}) => setTask({ status: 'done', ...keys }) };
  }

  test('has its bundle back where only the checkouts have moved on', async () => {
    const { box, first, close } = await reopened();
    box.git('api', 'switch', '-q', 'main');
    await box.bundle();
    const again = await close();
    expectReady(again, 'ready_with_waivers');
    expect(again.frozen).toEqual(first.frozen);
  });

  test('is not READY over a criterion that was added meanwhile', async () => {
    const { close } = await reopened();
    expect((await close({ acceptance: ['No data is lost'] })).verdict.blockers).toMatchObject([{ kind: 'criterion' }]);
  });

  test.each([
    ['a question', askQuestion, { question: 'Is data lost?', weight: 'blocking' }, 'question'],
    ['a withdrawn waiver', withdrawWaiver, { blocker: FAILURE }, 'failed'],
    ['a higher level', setToggle, { id: 'gate_level', value: 'behavior' }, 'missing'],
  ])('is not READY over %s', async (_, operation, input, kind) => {
    const { box, close } = await reopened();
    await callIn(box, operation, { task: 'T-1', ...input });
    const { ready, blockers } = (await close()).verdict;
    expect([ready, blockers[0].kind]).toEqual([false, kind]);
  });

  test('is not READY over a withdrawn acknowledgement', async () => {
    const box = clonedShop({ remote: false, tasks: [{ id: 'T-1' }], files: { 'api/a.js': '' } });
    const setStatus = (status) => {
      box.editPolicy({ tasks: [{ id: 'T-1', status }] });
      return box.bundle();
    };
    box.branch('api', { files: { '.eslintignore': 'a.js\n' } });
    const [{ id }] = (await box.verify()).review.check_changes;
    await callIn(box, acknowledge, { task: 'T-1', changes: [id] });
    expectReady(await setStatus('done'));
    await setStatus('open');
    await callIn(box, withdrawAcknowledgement, { task: 'T-1', change: id });
    blocker(await setStatus('done'), 'check_change:api');
  });

  test('is READY once its failure has been waived', async () => {
    const { box, first, close } = await reopened({ isWaived: false });
    blocker(first, FAILURE);
    await box.waive(FAILURE);
    expectReady(await close(), 'ready_with_waivers');
  });
});
