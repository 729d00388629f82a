import { expect, test } from 'vitest';
import { metricsCsv } from './list';

const point = (value, more) => ({ value, unit: '%', better: 'higher', ...more });

test('in CSV, text cannot become a formula, a negative number stays one, and a gap is empty', () => {
  const csv = metricsCsv([point(-1.5, { task: '=1+1', repo: '@shop/ui' }), point(null, { task: '-a;=1,"b"' })]);
  expect(csv.split('\n').slice(1, 3)).toEqual([
    `,"'=1+1",,,,"'@shop/ui",-1.5,"%","higher",,,,`,
    `,"'-a;=1,""b""",,,,,,"%","higher",,,,`,
  ]);
});
