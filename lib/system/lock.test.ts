import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { acquire } from './lock';

const waits = (taking) => Promise.race([taking.then(() => false), sleep(50, true)]);

test("a living holder is waited for, and a dead one's lock is taken at the first try", async () => {
  const box = sandbox();
  const first = await acquire(box.path('file'));
  const second = acquire(box.path('file'));
  expect(await waits(second)).toBe(true);
  first.release();
  (await second).release();

  const dead = first.scratch.replace(`.${process.pid}.`, `.${spawnSync('true').pid}.`);
  box.write({ [`${dead}/part`]: 'half' });
  const third = acquire(box.path('file'));
  expect(await waits(third)).toBe(false);
  (await third).release();
  expect(readdirSync(box.root)).toEqual([]);
});

test("another machine's lock holds until it has been silent, whatever its process id means here", async () => {
  const box = sandbox();
  const theirs = box.path(`file.lock/elsewhere.${spawnSync('true').pid}.1`);
  mkdirSync(theirs, { recursive: true });
  const taking = acquire(box.path('file'));
  expect(await waits(taking)).toBe(true);
  utimesSync(theirs, 0, 0);
  (await taking).release();
  expect(readdirSync(box.root)).toEqual([]);
});
