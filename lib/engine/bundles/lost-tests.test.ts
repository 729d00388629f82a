import { describe, expect, test } from 'vitest';
import { summarize } from '@/lib/engine/test-reports/summary';
import { lostTests, movedAway } from './lost-tests';

/** `file: suite › title`, with `-` before one that is skipped and `!` before one that failed. */
function testOf(text) {
  const [, mark, file = null, name] = /^([-!]?)(?:(\S+): )?(.*)$/.exec(text);
  const status = { '': 'passed', '-': 'skipped', '!': 'failed' }[mark];
  return { name, status, repo: file && 'web', file, line: null, message: null };
}

const LAPTOP = { origin: 'local', machine: 'ana', platform: 'linux', covered_repos: ['web'] };

/** Each check has its tests on the base and now. Null stands for no result on the base, and for no report now. */
function lost(checks, { tests = [], renamed = [], isStored = true, moved = [] } = {}) {
  const reports = new Map();
  const attempt = (names, run) => {
    const report = names && { tests: names.map(testOf), coverage: [] };
    const summary = report ? summarize(report) : undefined;
    if (summary && isStored) reports.set(summary.id, report);
    return { run, result: { report: summary } };
  };
  const findings = [checks]
    .flat()
    .map(({ gate = 'unit', base, now, state = 'passed', baseRun, required = true, repo = 'web' }) => ({
      ...{ required, gate: { id: gate }, check: { key: `${gate}@web`, repo } },
      outcome: { state, attempt: attempt(now, LAPTOP) },
      base: base && attempt(base, { ...LAPTOP, ...baseRun }),
    }));
  const facts = { findings, reach: { touched: ['web'], reached: ['web'] }, testReport: (id) => reports.get(id) };
  return [...lostTests(facts, { tests: new Set(tests), renamed: new Set(renamed) }), ...movedAway(facts, moved)];
}

const names = (...given) => lost(...given).map(({ kind, tests }) => [kind, ...tests].join(' | '));

test('a test that ran on the base is deleted or skipped', () => {
  const base = ['a.js: adds', 'a.js: rounds', '!b.js: refunds', '-b.js: later', '-b.js: never'];
  expect(lost({ base, now: ['a.js: adds', '-a.js: rounds', '-b.js: later', '-c.js: new'] })).toMatchObject([
    {
      ...{ kind: 'test_deleted', repo: 'web', file: 'b.js', tests: ['refunds'], lines: [] },
      summary: 'The test "refunds" ran on the base, and no longer runs in the gate unit.',
    },
    { kind: 'test_skipped', file: 'a.js', tests: ['rounds'] },
  ]);
});

test.each([
  ['another title', ['a.js: adds', 'a.js: x'], ['a.js: sums', 'a.js: x']],
  ['another suite', ['a.js: cart › adds'], ['a.js: basket › adds']],
  ['another file', ['a.js: adds', 'b.js: x'], ['b.js: adds', 'b.js: x']],
  ['another file and other titles', ['a.js: adds', 'a.js: rounds'], ['b.js: sums', 'b.js: floors']],
  ['other parameters', ['a.py: test_tax[1-2]', 'a.py: test_tax[3-4]'], ['a.py: test_tax[low]', 'a.py: test_tax[high]']],
  ['a random part', ['reads /tmp/x-abcd at 0x7f3a', 'waits 13ms'], ['waits 9.5ms', 'reads /tmp/x-wxyz at 0x1b2c']],
  ['a package with another name', ['shop.example/tax', 'shop.example/cart'], ['shop.example/vat', 'shop.example/cart']],
  ['a file with another name', ['a.js: a.js', 'c.js: c.js'], ['b.js: b.js', 'c.js: c.js']],
  [
    'a package whose tests are named now',
    ['shop.example/tax'],
    ['shop.example/tax › TestA', 'shop.example/tax › TestB'],
  ],
  ['a package that is named alone now', ['shop.example/tax › TestA', 'shop.example/tax › TestB'], ['shop.example/tax']],
  ['a file that failed to load on the base', ['!a.js: a.js'], ['a.js: adds']],
  ['a mended hook', ['a.js: adds', '!a.js: cart › "after all" hook in "cart"'], ['a.js: adds']],
  [
    'a mended test that has a number now',
    ['tax › (test 1)', '!lib.rs: tax › adds'],
    ['tax › (test 1)', 'tax › (test 2)'],
  ],
  ['a mended test that has no file now', ['!a.go: p/tax › TestA'], ['p/tax › TestA']],
  ['a mended suite', ['a.js: a › b › adds', '!a.js: a › b'], ['a.js: a › b › adds']],
  ['a mended clean-up', ['a.py: test_tax', '!a.py: test_tax'], ['a.py: test_tax']],
  ['a test that has got subtests', ['p/tax › TestA'], ['p/tax › TestA › low', 'p/tax › TestA › high']],
  [
    'a test that has become one with parameters',
    ['a.py: test_low', 'a.py: test_high'],
    ['a.py: test_x[a]', 'a.py: test_x[b]'],
  ],
])('%s is no loss', (_, base, now) => expect(names({ base, now })).toEqual([]));

test.each([
  ['one of two with the same name', ['a.js: adds', 'a.js: adds'], ['a.js: adds'], 'adds'],
  ['a failing one', ['a.js: adds', '!a.js: after a refund'], ['a.js: adds'], 'after a refund'],
  ['a case of a table', ['a.py: test_tax[1]', 'a.py: test_tax[2]'], ['a.py: test_tax[1]'], 'test_tax[2]'],
  ['one beside a renamed one', ['a.js: adds the tax', 'a.js: refunds'], ['a.js: adds the new tax'], 'refunds'],
  ['one beside a new one elsewhere', ['a.js: adds', 'b.js: x'], ['b.js: x', 'c.js: greets'], 'adds'],
  ['one that a skipped one replaces', ['a.js: adds', 'a.js: x'], ['-a.js: sums', 'a.js: x'], 'adds'],
  ['the last of a file', ['a.js: adds', 'b.js: x'], ['a.js: a.js', 'b.js: x'], 'adds'],
  ['one beside another with a digit', ['a.go: TestUTF8', 'b.go: x'], ['b.go: x', 'c.go: TestSHA1'], 'TestUTF8'],
  ['a package', ['shop.example/tax', 'shop.example/cart'], ['shop.example/cart'], 'shop.example/tax'],
])('%s is lost', (_, base, now, name) => expect(names({ base, now })).toEqual([`test_deleted | ${name}`]));

describe('with several gates', () => {
  const unit = { base: ['a.js: adds', 'a.js: x'], now: ['a.js: x'] };
  test.each([
    ['that has gained it', { base: ['e.js: y'], now: ['e.js: y', 'e.js: adds'] }],
    ['that has failed with it', { base: ['e.js: y'], now: ['!e.js: adds'], state: 'failed' }],
    ['that has not run on the base', { base: null, now: ['e.js: adds'] }],
    ['that has always run it too', { base: ['a.js: adds'], now: ['a.js: adds'] }],
  ])('a test is not lost to one %s', (_, other) => expect(names([unit, { gate: 'e2e', ...other }])).toEqual([]));

  test('a namesake that another has always had does not stand for it, and two that lose it say so once', () => {
    const namesake = { gate: 'e2e', base: ['e.js: adds'], now: ['e.js: adds'] };
    expect(names([unit, namesake, { ...unit, gate: 'coverage' }])).toEqual(['test_deleted | adds']);
  });

  test('one new test stands for one that is gone', () => {
    const other = { gate: 'e2e', base: ['e.js: adds', 'e.js: y'], now: ['e.js: y', 'f.js: adds'] };
    expect(names([other, unit])).toEqual(['test_deleted | adds']);
  });
});

test('what the diff has explained is left out, by its title in the source', () => {
  const base = ['a.js: x', 'b.js: cart › adds 1 to 2', 'c.py: test_tax[1]', 'd.js: old › rounds', 'e.js: refunds'];
  const [now, tests] = [
    ['a.js: x', '-d.js: old › rounds'],
    ['adds %i to ${b}', 'test_tax', 'old', '%s'],
  ];
  expect(names({ base, now }, { tests })).toEqual(['test_deleted | refunds']);
  expect(names({ base, now }, { tests, renamed: ['refunds'] })).toEqual([]);
  expect(names({ base: ['a.js: x', 'b.js: the cart adds tax'], now: ['a.js: x'] }, { tests: ['adds tax'] })).toEqual(
    [],
  );
});

test('only a required pass loses tests, and only against a base that ran in a like place', () => {
  const check = { base: ['a.js: adds', 'b.js: rounds', 'c.js: x'], now: ['-a.js: adds', 'c.js: x'] };
  expect(names({ ...check, state: 'failed' })).toEqual([]);
  expect(names({ ...check, required: false })).toEqual([]);
  expect(names({ ...check, baseRun: { platform: 'darwin' } })).toEqual([]);
  expect(names({ ...check, repo: null, baseRun: { covered_repos: ['web', 'api'] } })).toEqual([]);
  expect(names({ ...check, repo: null })).toHaveLength(2);
  expect(names({ ...check, baseRun: { origin: 'ci' } })).toEqual(['test_deleted | rounds']);
});

test('a gate that reports no tests any more is told of, wherever the base ran', () => {
  expect(lost({ base: ['a.js: adds', 'a.js: x'], now: null, baseRun: { platform: 'darwin' } })).toMatchObject([
    {
      kind: 'test_deleted',
      file: null,
      summary: 'The gate unit in web ran 2 tests on the base, and reports none now.',
    },
  ]);
});

test('without the whole reports, the counts tell', () => {
  const [change] = lost({ base: ['m.js: adds', 'm.js: x'], now: ['m.js: x'] }, { isStored: false });
  expect(change.summary).toContain('ran 1 test fewer than on the base');
});

test('an id outlasts other times and another order, and changes with the tests that are lost', () => {
  const idOf = (...base) => lost({ base, now: ['b.js: x'] }).map(({ id }) => id);
  const id = idOf('a.js: waits 13ms', 'a.js: adds', 'b.js: x');
  expect(idOf('b.js: x', 'a.js: adds', 'a.js: waits 7ms')).toEqual(id);
  expect(idOf('a.js: waits 13ms', 'b.js: x')).not.toEqual(id);
});

test.each([
  ['to where no gate runs it', { now: ['test/b.js: x'] }, 1],
  ['the same, where the base ran it', { base: ['test/a.js: adds', 'b.js: x'], now: ['b.js: x'] }, 1],
  ['the same, where the runner names no file', { now: ['p/tax › TestX'] }, 1],
  ['and still runs', { now: ['test/b.js: x', 'old/a.js: adds'] }, 0],
  ['and still runs, by its title', { now: ['p/tax › adds'] }, 0],
  ['and did not run on the base', { base: ['test/b.js: x'], now: ['test/b.js: x'] }, 0],
  ['from a folder that no gate runs', { now: ['src/b.js: x'] }, 0],
  ['while its check fails', { now: ['!test/b.js: x'], state: 'failed' }, 0],
  ['and the runner names no test', { now: ['shop.example/tax'] }, 0],
])('a test moves %s', (_, check, count) => {
  const moved = [{ repo: 'web', from: 'test/a.js', file: 'old/a.js', tests: ['adds'] }];
  expect(lost(check, { moved, renamed: ['adds'] })).toHaveLength(count);
});
