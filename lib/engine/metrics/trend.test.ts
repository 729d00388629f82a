import { expect, test } from 'vitest';
import { metricsCsv } from './csv';
import { courseOf, trendOf } from './trend';

const point = (value, index, more = {}) => ({ task: `T-${index + 1}`, value, unit: '%', better: 'higher', ...more });
const trend = (values, more = {}) => trendOf(courseOf(values.map((value, index) => point(value, index, more))));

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

test('two steps back from a gain are no slide', () => {
  expect(trend([50, 90, 85, 80])).toMatchObject({ judgement: 'better', slide: null });
});

test('samples in two units are not compared', () => {
  const points = [point(900, 0, { unit: 'ms' }), point(1, 1, { unit: 's' })];
  expect(trendOf(courseOf(points))).toMatchObject({ direction: null, text: expect.stringContaining('ms to s') });
});

test('in CSV, text cannot become a formula, a negative number stays one, and a gap is empty', () => {
  const csv = metricsCsv([point(-1.5, 0, { task: '=1+1', repo: '@shop/ui' }), point(null, 1, { task: '-a;=1,"b"' })]);
  expect(csv.split('\n').slice(1, 3)).toEqual([
    `,"'=1+1",,,,"'@shop/ui",-1.5,"%","higher",,,,`,
    `,"'-a;=1,""b""",,,,,,"%","higher",,,,`,
  ]);
});
