import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { gate, shop } from '@/e2e/support/shop';
import { logFile } from '@/lib/engine/runs/logs/file';
import { listActivity } from '@/lib/operations/activity/list';
import { createContext } from '@/lib/operations/context';
import { readLog } from '@/lib/operations/runs/log';
import { removeOldLogs } from './retention';

test('only logs past their time go, the verdict stays, and a reader is told why', async () => {
  const box = shop({ repos: { web: { path: 'web' } }, gates: [gate('lint')] });
  box.change('web');
  const [old, young] = [await box.run(), await box.run()];
  const { check } = old.gates[0].cells[0];
  box.write({ '.deck/logs/mine/notes.log': 'not of a run' });
  const age = (file, days) => utimesSync(file, new Date(), new Date(Date.now() - days * 86_400_000));
  age(logFile(box.path('.deck'), old.id, check), 31);
  age(logFile(box.path('.deck'), young.id, check), 29);
  age(box.path('.deck/logs/mine/notes.log'), 400);
  const sweep = (vars) => removeOldLogs(createContext(box.env({ vars }), { name: 'deck', role: 'member' }));
  const read = ({ id }) => callIn(box, readLog, { id, check });
  const { verdict } = await box.bundle();

  await sweep({});
  await expect(sweep({ DECK_KEEP_LOGS: '0' })).rejects.toThrow('--keep-logs');
  await read(old);
  await sweep({ DECK_KEEP_LOGS: '30' });
  await sweep({ DECK_KEEP_LOGS: '30' });

  await expect(read(old)).rejects.toThrow(/was removed on \d{4}-.*keep logs for 30 days/);
  await read(young);
  expect([box.exists(`.deck/logs/${old.id}`), box.exists('.deck/logs/mine/notes.log')]).toEqual([false, true]);
  expect((await box.bundle()).verdict).toEqual({ ...verdict, reported: expect.any(String) });
  expect(JSON.stringify(await callIn(box, listActivity)).match(/removed \d.*?days/g)).toEqual([
    'removed 1 log older than 30 days',
  ]);
});
