import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { openDatabase } from '@/db/open';
import { sandbox } from '@/e2e/support/fixtures';
import { seeded } from '@/e2e/support/property';
import { summarizeSeries, trendOf } from '@/lib/engine/metrics/trend';
import { appendPoints, databaseHistory } from './metrics';

test('the trend that the indexes give, up to any run, is that of the whole history', () => {
  const db = openDatabase(sandbox().path('.deck'));
  const history = databaseHistory(db);
  const step = fc.record({ value: fc.option(fc.integer({ min: -3, max: 3 })), day: fc.integer({ min: 1, max: 9 }) });
  const kind = fc.record({ better: fc.constantFrom('higher', 'lower', null), repo: fc.constantFrom('web', null) });
  let made = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 45, size: 'max' }), kind, fc.nat(), (steps, kind, pick) => {
      const metric = `m${++made}`;
      const points = steps.map(({ value, day }, index) => ({
        ...{ ...kind, at: `2026-03-0${day}T00:00:00.000Z`, task: `T-${index}`, run: `r${index}`, value },
        ...{ level: 'build', gate: 'unit', metric, unit: '', check: 'unit' },
      }));
      db.transaction(() => appendPoints(db, [...points, ...points]));
      const inOrder = points.toSorted((a, b) => a.at.localeCompare(b.at));
      const series = { key: `unit.${metric}`, repo: kind.repo };
      expect(trendOf(history.summary(series))).toEqual(trendOf(summarizeSeries(inOrder)));
      const end = inOrder[pick % points.length];
      const upTo = end.value === null ? [] : inOrder.slice(0, inOrder.indexOf(end) + 1);
      expect(trendOf(history.summary(series, end.run))).toEqual(trendOf(summarizeSeries(upTo)));
    }),
    seeded(60),
  );
  // No query of a trend may sort or scan a series: a list of bundles asks for many.
  const prepare = vi.spyOn(db.$client, 'prepare');
  const fall = [2, 1].map((value) => ({
    at: 'now',
    task: 'T',
    level: '',
    gate: 'a',
    metric: 'b',
    unit: '',
    run: `r${value}`,
    value,
  }));
  appendPoints(
    db,
    fall.map((point) => ({ ...point, better: 'higher' })),
  );
  prepare.mockClear();
  expect(trendOf(history.summary({ key: 'a.b', repo: null }, 'r1')).slide).not.toBeNull();
  const plans = [...prepare.mock.calls].flatMap(([query]) =>
    db.$client
      .prepare(`EXPLAIN QUERY PLAN ${query}`)
      .all(Object.fromEntries(query.match(/(?<=:)\w+/g).map((name) => [name, 1]))),
  );
  expect(plans.map(({ detail }) => detail.split(' ')[0])).toEqual(Array(7).fill('SEARCH'));

  for (const sql of ['DELETE FROM samples', 'UPDATE samples SET value = 0']) {
    expect(() => db.$client.exec(sql)).toThrow('append-only');
  }
});
