import { describe, expect, test } from 'vitest';
import { listed, runnerShop } from '@/e2e/support/runners';
import { blockerIds, shop } from '@/e2e/support/shop';

const junit = (...cases) => `<testsuite name="s">${cases.join('')}</testsuite>`;
const [PASS, FAIL, SKIP] = ['', '<failure message="no"/>', '<skipped/>'].map(
  (body, at) => `<testcase name="t${at}">${body}</testcase>`,
);
const writing = (text, file = 'junit.xml') => `printf '%s' '${text}' > ${file}`;

describe('declared reports', () => {
  test('a report that is missing, left over, torn, empty or at odds with the exit code is no pass', async () => {
    const box = runnerShop({}, { reports: ['junit.xml'] });
    const outcomeOf = async (command) => {
      const { status, reason } = await box.check(command);
      return `${status}: ${reason}`;
    };
    expect(await outcomeOf('true')).toBe('blocked: its report junit.xml was not written');
    expect(await outcomeOf(writing(junit(PASS, SKIP)))).toBe('passed: null');
    expect(await outcomeOf('true')).toBe('blocked: its report junit.xml is left over from an earlier run');
    expect(box.exists('app/junit.xml')).toBe(true);
    expect(await outcomeOf(writing(junit(PASS).slice(0, -5)))).toBe(
      'blocked: its report junit.xml is unreadable: its XML is cut off or broken at line 1',
    );
    expect(await outcomeOf(`${writing('')}; exit 3`)).toBe(
      'failed: it exited with 3, and its report junit.xml is unreadable: it is empty',
    );
    expect(await outcomeOf(writing(junit()))).toBe('blocked: it ran no test');
    expect(await outcomeOf(writing(junit(SKIP, SKIP)))).toBe('blocked: it ran no test: all 2 were skipped');
    expect(await outcomeOf(writing(junit(PASS, FAIL)))).toBe('failed: 1 of 2 tests failed, though it exited with 0');
    expect(await outcomeOf(`${writing(junit(PASS))}; exit 1`)).toBe('failed: it exited with 1');
  });

  test('a glob takes only the files of this run, and $output takes what was printed', async () => {
    const box = runnerShop({ '.gitignore': 'out/\n', 'out/old.xml': junit(FAIL), 'a.js': '' });
    const command = `${writing(junit(PASS), 'out/new.xml')}; printf 'SF:a.js\\nDA:1,1\\nDA:2,0\\nend_of_record\\n' > lcov.txt`;
    expect(await box.check(command, { reports: ['out/*.xml', 'lcov.txt'] })).toMatchObject({
      status: 'passed',
      report: { tests: { passed: 1, failed: 0 }, coverage: { lines: 2, covered: 1 } },
    });
    const printed = { reports: ['$output'] };
    expect((await box.check('echo 1..1; echo ok 1 - adds', printed)).report.tests.passed).toBe(1);
    expect(await box.check('echo done', printed)).toMatchObject({ status: 'blocked' });
  });

  test('the files of a gate for the root are placed in their units, with no secret and no folder', async () => {
    const failure = '<failure>key $API_TOKEN\n    at $PWD/web/a.test.js:7:1</failure>';
    const once = `echo "${junit(`<testcase name='reads $PWD/web/a.json'>${failure}</testcase>`).replace('"s"', "'s'")}" > junit.xml`;
    const box = shop({ gates: [{ id: 'unit', once, reports: ['junit.xml'] }], files: { 'web/a.test.js': '' } });
    box.vars.API_TOKEN = 'plain-enough';
    for (const clean of [false, true])
      expect((await box.run({ clean })).gates[0].cells[0].report.failures).toEqual([
        {
          ...{ name: 's › reads web/a.json', status: 'failed', repo: 'web', file: 'a.test.js', line: 7 },
          message: 'key ***\n    at web/a.test.js:7:1',
        },
      ]);
  });

  test('taking reports away, or switching them off, weakens the gate', async () => {
    const gate = { id: 'unit', per_repo: writing(junit(PASS)) };
    const box = shop({ repos: { app: { path: 'app' } }, gates: [{ ...gate, reports: ['junit.xml'] }] });
    box.initRepos('packs');
    box.change('app');
    await box.run();
    expect(blockerIds(await box.bundle())).toEqual([]);
    for (const more of [{}, { reports: [] }]) {
      box.setGates([{ ...gate, ...more }]);
      expect(blockerIds(await box.bundle())).toContainEqual(expect.stringMatching(/^weakened:/));
    }
  });
});

describe("Node's own runner, with no edit of the command", () => {
  const HEAD = "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\n";
  const SUMS = `${HEAD}describe('sum', () => {
    it('adds', () => {});
    it('carries', () => {
      assert.equal(9 + 1, 11);
    });
    it.skip('rounds');
  });`;

  test('its tests are named, in place and on the stage, whatever reporter the command has', async () => {
    const box = runnerShop({ 'sum.test.js': SUMS });
    const command = 'node --test --test-reporter=dot';
    const { reason, report, tail } = await box.check(command);
    expect([reason, listed(report.failures)]).toEqual(['1 of 2 tests failed', ['sum › carries (sum.test.js:6)']]);
    expect([report.tests, report.failures[0].message]).toEqual([
      { passed: 1, failed: 1, skipped: 1 },
      expect.stringContaining('10 == 11'),
    ]);
    expect(tail).not.toContain('TAP version');
    expect((await box.check(command, {}, { clean: true })).report.id).toBe(report.id);
  });

  test('a hidden failure and a run of no test are no pass, unless the gate switches reports off', async () => {
    const box = runnerShop({ 'sum.js': SUMS });
    expect(await box.check('node sum.js || true')).toMatchObject({ status: 'failed', exit: 0 });
    expect(await box.check('node --test')).toMatchObject({ status: 'blocked', reason: 'it ran no test' });
    expect(await box.check('node --test', { reports: [] })).toMatchObject({ status: 'passed' });
    const lint = await box.check('node --check sum.js');
    expect([lint.status, lint.report]).toEqual(['passed', undefined]);
  });

  test('a runner that a test starts, a second try and the coverage are as they would be without deck', async () => {
    const box = runnerShop({
      'sum.js': SUMS,
      'outer.test.js': `${HEAD}it('sees a failure', () => {
        assert.equal(process.env.NODE_OPTIONS, '--no-warnings');
        assert.equal(require('node:child_process').spawnSync('node', ['sum.js']).status, 1);
      });`,
      'twice.js': `${HEAD}it('settles', () => assert(process.argv[2]));`,
    });
    box.vars.NODE_OPTIONS = '--no-warnings';
    const { status, report, tail } = await box.check(
      'node --test; node twice.js || node --experimental-test-coverage twice.js again',
    );
    expect([status, report.tests.passed, listed(report.flaky)]).toEqual(['passed', 2, ['settles (twice.js:3)']]);
    expect(tail).toContain('twice.js');
    expect(tail).not.toContain('.cjs');
  });
});
