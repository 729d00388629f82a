import { expect, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { findRun } from '@/db/queries/runs';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { recordRun } from './record';

test('a stored run cannot be doubled, added to, taken over or rewritten', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  const { id } = await box.run();
  const db = openDatabase(box.path('.deck'));
  const run = findRun(db, id);
  const late = { ...run.results[0], check: 'late@web' };
  expect(await callIn(box, recordRun, { id, start: run, results: [...run.results, late], end: run.end })).toEqual({
    added: 0,
  });
  await expect(callIn(box, recordRun, { id, results: [late] }, { role: 'ci' })).rejects.toMatchObject({
    code: 'forbidden',
  });
  for (const sql of ['DELETE FROM results', "UPDATE run_ends SET outcome = 'failed'", 'DELETE FROM audit']) {
    expect(() => db.$client.exec(sql)).toThrow('append-only');
  }
  expect(findRun(db, id)).toEqual(run);
  expect(db.$client.prepare('SELECT operation, phase, actor FROM audit').raw().all()).toEqual([
    ['gates.run', 'intent', 'Ada'],
    ['gates.run', 'done', 'Ada'],
  ]);
});
