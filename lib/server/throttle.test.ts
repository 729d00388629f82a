import { EventEmitter } from 'node:events';
import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createThrottle } from './throttle';

test('pages take turns only while writes pile up, and the API never waits', async () => {
  const [turnOf, started] = [createThrottle(), []];
  const ask = (method, url) => {
    const response = new EventEmitter();
    turnOf({ method, url }, response).then(() => method === 'GET' && started.push(url));
    return () => response.emit('close');
  };
  for (const url of ['/a', '/b']) ask('GET', url);
  const writes = Array.from({ length: 50 }, () => ask('POST', '/api/v1/runs'));
  const [endFirst] = ['/c', '/d', '/e', '/api/v1/runs'].map((url) => ask('GET', url));
  await tick();
  expect(started.toSorted()).toEqual(['/a', '/api/v1/runs', '/b', '/c']);

  endFirst();
  for (const end of writes) end();
  await tick();
  ask('GET', '/f');
  await tick();
  expect(started.slice(4)).toEqual(['/d', '/f']);
});

test('a flood of writes leaves rounds of the event loop to others, and all of it starts', async () => {
  const turnOf = createThrottle();
  let started = 0;
  const all = Array.from({ length: 50 }, () => turnOf({ method: 'POST' }, new EventEmitter()).then(() => started++));
  await tick();
  await tick();
  expect(started).toBeLessThan(10);
  await Promise.all(all);
  expect(started).toBe(50);
});
