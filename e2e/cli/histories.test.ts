// @module-tag slow

// DECK_HISTORIES=1-1000 plays those seeds, so that processes can share a soak.
// DECK_HISTORIES=17 replays one, prints it, and with DECK_KEEP=1 leaves its files.
import { afterAll, expect, test } from 'vitest';
import { MOVE_NAMES } from '@/e2e/histories/moves';
import { play } from '@/e2e/histories/play';
import { removePrepared } from '@/e2e/histories/world';

const SHORT = 12;
const { DECK_HISTORIES, DECK_SOAK, DECK_KEEP } = process.env;
const range = (DECK_HISTORIES ?? `1-${DECK_SOAK === '1' ? 2000 : SHORT}`).match(/^(\d+)(?:-(\d+))?$/);
const [first, last] = [Number(range?.[1]), Number(range?.[2] ?? range?.[1])];
if (!(first <= last)) throw new Error('DECK_HISTORIES takes one seed, such as 17, or a range, such as 1-1000.');
const count = last - first + 1;

const print = (text) => process.stdout.write(`${text}\n`);

afterAll(removePrepared);

test('READY holds after a fresh clone and merge, and its steps end at READY or at a real failure', {
  timeout: 120_000 + count * 10_000,
}, async () => {
  const played = [];
  for (let seed = first; seed <= last; seed++)
    played.push(await play(seed, { keep: count === 1 && DECK_KEEP === '1' }));

  const ends = new Map();
  for (const { seed, fault, outcome } of played)
    ends.set(fault ?? outcome, [...(ends.get(fault ?? outcome) ?? []), seed]);
  const ended = (end) => ends.get(end)?.length ?? 0;
  const judged = (what) => played.reduce((sum, each) => sum + each.judged[what], 0);
  if (count === 1) print(played[0].story);
  if (count !== SHORT) {
    print(`${count} histories; ${judged('verdicts')} READY verdicts judged, by ${judged('checks')} checks`);
    print([...ends.keys()].map((end) => `${end}: ${ended(end)}`).join(', '));
  }

  const faults = played.filter(({ fault }) => fault).sort((a, b) => a.story.length - b.story.length);
  const report = [...new Set(faults.map(({ fault }) => fault))].map((kind) => {
    const shortest = faults.find(({ fault }) => fault === kind);
    return `${kind}, in ${ended(kind)} of ${count}: seeds ${ends.get(kind).join(' ')}. The shortest:\n${shortest.story}`;
  });
  if (report.length > 0) expect.fail(report.join('\n\n'));

  // A deck that is never READY, or histories that never break, would pass all of the above.
  if (count < SHORT) return;
  expect(ended('ready')).toBeGreaterThanOrEqual(count / 3);
  expect(ended('failed')).toBeGreaterThanOrEqual(count / 8);
  expect(ended('no_change')).toBeLessThanOrEqual(count / 6);
  expect(judged('checks')).toBeGreaterThanOrEqual(count * 2);
  if (count < 500) return;
  expect(ended('conflict')).toBeGreaterThanOrEqual(count / 100);
  expect(new Set(played.flatMap(({ moves }) => moves))).toEqual(new Set(MOVE_NAMES));
});
