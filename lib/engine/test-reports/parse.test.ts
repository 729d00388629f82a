// The fixtures are what each runner wrote for a small project in /shop/app.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { LIMITS } from '@/lib/system/limits';
import { assemble } from './assemble';
import { parseOutput, parseReport } from './parse';
import { SourceFiles } from './source-files';
import { countTests } from './summary';

const fixture = (name) => readFileSync(`${import.meta.dirname}/fixtures/${name}`, 'utf8');
const FILES = [
  ...['a.test.js', 'b.test.js', 'tax.js', 'tax.py', 'tests/test_tax.py', 'src/lib.rs', 'tests/api.rs'],
  ...['tax/tax.go', 'tax/tax_test.go', 'panics/p_test.go', 'broken/b_test.go', 'src/test/java/shop/TaxTest.java'],
];

function reportOf(text, { hasPassed = false, secrets = [] } = {}) {
  const box = sandbox(Object.fromEntries([...FILES, 'node_modules/tape/lib/test.js'].map((file) => [file, ''])));
  const cwd = box.root;
  const layout = { cwd, units: new Map([['app', cwd]]), folders: new Map() };
  const sources = new SourceFiles({ ...layout, ownFiles: () => FILES.map((file) => box.path(file)) });
  const reports = parseReport(text.replaceAll('/shop/app', cwd)).map((each) => ({ ...each, near: cwd }));
  const report = assemble(reports, { sources, secrets, hasPassed });
  expect(JSON.stringify(report)).not.toContain(cwd);
  return report;
}

const failuresOf = ({ tests }) =>
  tests.filter(({ status }) => status === 'failed').map(({ name, file, line }) => `${name} (${file}:${line})`);
const EDGE = 'tax › edge <cases> › fails (a.test.js:6)';
const TABLE = 'example.com/shop/tax › TestTable › two_items (tax/tax_test.go:9)';

test.each([
  ['node.tap', [2, 2, 2], EDGE, '4 == 5'],
  ['node.xml', [2, 2, 2], EDGE, '4 == 5'],
  ['vitest.xml', [2, 3, 1], EDGE, '4 == 5'],
  ['mocha.xml', [2, 3, 1], 'tax edge <cases> › fails (a.test.js:6)', '4 == 5'],
  ['tape.tap', [1, 1, 1], 'rounds (a.test.js:4)', 'expected: 5'],
  ['pytest.xml', [2, 2, 2], 'tests.test_tax.TestTax › test_fails (tests/test_tax.py:9)', 'assert 4 == 5'],
  ['go.jsonl', [2, 2, 1], 'example.com/shop/broken (broken/b_test.go:3)', 'undefined: nope'],
  ['go.jsonl', [2, 2, 1], TABLE, 'got 4'],
  ['go-verbose.txt', [3, 2, 1], 'example.com/shop/panics › TestBoom (panics/p_test.go:5)', 'nil map'],
  ['go.txt', [1, 1, 0], TABLE, 'got 4'],
  ['cargo.txt', [4, 1, 1], 'tax › tests › fails (src/lib.rs:8)', 'left: 4'],
  ['cargo-quiet.txt', [4, 1, 1], 'tests › fails (src/lib.rs:8)', 'left: 4'],
])('%s gives its counts, and a failure with its place', (name, [passed, failed, skipped], failure, message) => {
  const report = reportOf(fixture(name));
  expect(countTests(report.tests)).toEqual({ passed, failed, skipped });
  expect(failuresOf(report)).toContain(failure);
  const found = report.tests.find((each) => each.status === 'failed' && failure.startsWith(`${each.name} (`));
  expect(found.message).toContain(message);
  expect(found.message).not.toMatch(/node_modules|node:internal|testing\.go/);
  expect(failuresOf(reportOf(fixture(name).replaceAll('\n', '\r\n')))).toEqual(failuresOf(report));
});

test.each([
  ['jest.lcov', { file: 'tax.js', covered: [1], missed: [] }],
  ['cobertura.xml', { file: 'tax.py', covered: [1, 2, 3, 4], missed: [] }],
  ['go.cover', { file: 'tax/tax.go', covered: [3, 4, 7], missed: [5, 6] }],
])('%s gives the lines that ran', (name, lines) => {
  expect(reportOf(fixture(name))).toEqual({ tests: [], coverage: [{ repo: 'app', ...lines }] });
});

test('coverage is placed by the end of a foreign path, unless two end alike or it is of a library', () => {
  const lcov = (...files) => files.map((file) => `SF:${file}\nDA:1,1\nend_of_record\n`).join('');
  const filesOf = (...files) => reportOf(lcov(...files)).coverage.map(({ file }) => file);
  expect(filesOf('/container/src/lib.rs', '/elsewhere/unknown.js')).toEqual(['src/lib.rs']);
  expect(filesOf('/one/tax.js', '/other/tax.js', 'node_modules/tape/lib/test.js')).toEqual([]);
});

test("a class leads to its file, a runner's own retry is flaky, and a suite can fail without a case", () => {
  const { tests } = reportOf(`<testsuites><testsuite name="shop.TaxTest">
    <testcase name="rounds" classname="shop.TaxTest"><flakyFailure>at shop.TaxTest.rounds(TaxTest.java:12)</flakyFailure></testcase>
  </testsuite><testsuite name="db" errors="1"/></testsuites>`);
  expect(tests).toMatchObject([
    { name: 'shop.TaxTest › rounds', status: 'flaky', file: 'src/test/java/shop/TaxTest.java', line: 12 },
    { name: 'db', status: 'failed' },
  ]);
});

test('a failure is made up for by a later run of the runner, and not by a namesake in the same run', () => {
  const statusesOf = (tap, hasPassed) => reportOf(tap, { hasPassed }).tests.map(({ status }) => status);
  const twice = '1..1\nnot ok 1 - a\n1..1\nok 1 - a\n';
  expect(statusesOf(twice, true)).toEqual(['flaky']);
  expect(statusesOf(twice, false)).toEqual(['failed', 'passed']);
  expect(statusesOf('1..2\nnot ok 1 - a\nok 2 - a\n', true)).toEqual(['failed', 'passed']);
});

test("Cargo's output is not the whole truth under a harness of its own, and a test's own run is left out", () => {
  const block = (inner, result) => `running 1 test\n${inner}\ntest result: ${result}; 0 ignored; 0 measured\n`;
  const nested = block(
    `${block('test inner ... FAILED', 'FAILED. 0 passed; 1 failed')}test outer ... ok`,
    'ok. 1 passed; 0 failed',
  );
  expect(parseOutput(nested)).toMatchObject([{ tests: [{ status: 'passed' }], isPartial: false }]);
  const own = '     Running tests/ui.rs (target/debug/deps/ui-0123456789abcdef)\nall good\n';
  expect(parseOutput(nested + own)).toMatchObject([{ isPartial: true }]);
});

describe('bad input', () => {
  test.each(['node.tap', 'node.xml', 'go.jsonl', 'go-verbose.txt', 'cargo.txt', 'jest.lcov', 'cobertura.xml'])(
    'a torn %s is unreadable',
    (name) => {
      const text = fixture(name);
      expect(() => parseReport(text.slice(0, text.length / 5))).toThrow(/cut off|ends before|no format/);
    },
  );

  const deep = (levels) => `${'<testsuite>'.repeat(levels)}${'</testsuite>'.repeat(levels)}`;
  test.each([
    ['empty', ' \n'],
    ['no format', '{"numPassedTests": 3}'],
    ['no format', '<html/>'],
    ['not in the format of Cobertura', '<coverage><project/></coverage>'],
    ['deck expands none', '<!DOCTYPE t [<!ENTITY a "text">]><testsuite><testcase name="&a;"/></testsuite>'],
    ['nests past', deep(LIMITS.reportNesting + 2)],
    ['nests past', deep(50_000)],
    ['nests past', `1..1\n${'    '.repeat(LIMITS.reportNesting + 1)}ok 1\n`],
    ['ends before', '1..3\nok 1\nok 2\n'],
    [
      'past the limit of 100000 tests',
      'running 1 test\ntest result: ok. 999999999 passed; 0 failed; 0 ignored; 0 measured',
    ],
    ['2000000 tags', `<testsuite>${'<a/>'.repeat(LIMITS.reportParts)}</testsuite>`],
    ['2000000 lines', `1..0${'\n'.repeat(LIMITS.reportParts + 1)}`],
    ['no number or no count', 'SF:a.js\nDA:1,many\nend_of_record\n'],
  ])('the reason says "%s"', (reason, text) => {
    expect(() => parseReport(text)).toThrow(reason);
  });

  test('names and messages are bounded and masked, with no colour', () => {
    const long = 'x'.repeat(LIMITS.testMessageLength - 5);
    const xml = `<testsuite><testcase name="uses \x1b[1mhunter22\x1b[0m&#10;\0 ${long}"><failure>${long} hunter22 again</failure></testcase></testsuite>`;
    const [{ name, message }] = reportOf(xml, { secrets: ['hunter22'] }).tests;
    expect([name.slice(0, 10), name.length]).toEqual(['uses *** x', LIMITS.testNameLength]);
    expect(message).toBe(`${long} ***…`);
  });
});
