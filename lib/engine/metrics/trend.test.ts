import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarizeSeries, trendOf } from './trend';

const point = (value, index, more = {}) => ({ task: `T-${index + 1}`, value, unit: '%', better: 'higher', ...more });
const trend = (values, more = {}) => trendOf(summarizeSeries(values.map((value, index) => point(value, index, more))));

test.each([
  [[50, 90, 91, 92, 55], 'down 37 points from 92%; the slide began with T-5; overall up 5 points over 5 samples'],
  [[90, 60, 70, 80, 89], 'back at 89%, still 1 point short of 90%; overall down 1 point over 5 samples'],
  [[50, 90, 88], 'down 2 points from 90%; overall up 38 points over 3 samples'],
])('the text of %j begins as its label does', (values, text) => {
  expect(trend(values).text.slice(0, text.length)).toBe(text);
});

test('no sample and one sample are no trend, and a gap is no zero', () => {
  expect(Object.keys(trend([null])).sort()).toEqual(['direction', 'judgement', 'samples', 'text']);
  expect(trend([90, null])).toMatchObject({ samples: 1, last: 90, delta: null, direction: null, judgement: null });
  expect(trend([null, 90, null, 90])).toMatchObject({ samples: 2, direction: 'flat', judgement: null, slide: null });
});

test('a judgement follows "better", and there is none without it', () => {
  expect(trend([0.1, 0.3])).toMatchObject({ delta: 0.2, direction: 'up', judgement: 'better', slide: null });
  expect(trend([0.1, 0.3], { better: 'lower' })).toMatchObject({ judgement: 'worse', slide: { task: 'T-2' } });
  expect(trend([4, 3, 2, 1], { better: null })).toMatchObject({ direction: 'down', judgement: null, slide: null });
});

test.each([
  ['after a plateau', [90, 90, 85, 80], 'T-3', 90],
  ['through a small recovery', [90, 85, 86, 80], 'T-2', 90],
  ['after a later peak and a gap', [90, 85, 95, null, 80], 'T-5', 95],
  ['while still above the first sample', [50, 90, 85, 85, 80, 75], 'T-3', 90],
])('a slide names where it began %s', (_, values, task, from) => {
  expect(trend(values)).toMatchObject({ slide: { task, from }, text: expect.stringContaining(`began with ${task}`) });
});

test.each([
  [[50, 90, 91, 92, 55], { judgement: 'worse', slide: { task: 'T-5', from: 92, delta: -37 } }],
  [[50, 90, 91, 92, 55, 55, 56], { judgement: 'worse', slide: { task: 'T-5' } }],
  [[50, 90, 91, 92, 91.5], { judgement: null, slide: null, setback: { kind: 'dipped', from: 92, delta: -0.5 } }],
  [[90, 60, 70, 80, 89], { judgement: 'worse', slide: null, setback: { kind: 'recovering', from: 90, delta: -1 } }],
  [[50, 90, 60, 85], { judgement: null, slide: null, setback: { kind: 'recovering', from: 90 } }],
  [[90, 60, 70, 89, 80], { slide: { task: 'T-5', from: 89 } }],
  [[50, 90, 60, 90], { judgement: 'better', slide: null, setback: null }],
  [[90, ...Array(30).fill(80)], { judgement: 'worse', slide: null, setback: null }],
  [Array.from({ length: 40 }, (_, index) => 90 - index), { slide: { task: 'T-2', from: 90 } }],
])('the latest samples of %j decide', (values, expected) => {
  expect(trend(values)).toMatchObject(expected);
});

test('a series is never better after a drop, nor sliding after two gains, whichever way is better', () => {
  const series = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 3, maxLength: 40, size: 'max' });
  const holds = (values) => {
    const [a, b, c] = values.slice(-3);
    const { judgement, slide, setback } = trend(values);
    if (c < b) expect([judgement === 'better', Boolean(slide ?? setback)]).toEqual([false, true]);
    if (a < b && b < c) expect(slide).toBeNull();
    const mirrored = trend(
      values.map((value) => 10 - value),
      { better: 'lower' },
    );
    expect([mirrored.judgement, mirrored.slide?.task, mirrored.setback?.kind]).toEqual([
      judgement,
      slide?.task,
      setback?.kind,
    ]);
  };
  fc.assert(fc.property(series, holds), { seed: 1, numRuns: 300 });
});

test('samples in two units are not compared', () => {
  const points = [point(900, 0, { unit: 'ms' }), point(1, 1, { unit: 's' })];
  expect(trendOf(summarizeSeries(points))).toMatchObject({ direction: null, text: expect.stringContaining('ms to s') });
});
