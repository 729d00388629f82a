// @module-tag slow
// The real runners, with no edit of their commands. Node's own is in lib/operations/gates/reports.test.ts.
import { describe, expect, test } from 'vitest';
import { programPath } from '../support/chain-shop';
import { lacks, TOOL_VARS } from '../support/compiled';
import { listed, runnerShop } from '../support/runners';
import { PACKAGE_ROOT } from '../support/sandbox';

const soak = { tags: 'soak' };

describe('JavaScript', () => {
  const suite = (retrying) => `describe('tax', () => {
    it('doubles', () => {});
    it('rounds', () => {
      throw new Error('off by one');
    });
    it.skip('later', () => {});
  });
  let tries = 0;
  ${retrying}`;
  const WOBBLE = "if (tries++ === 0) throw new Error('not yet');";
  async function expectNamed(command, source) {
    const box = runnerShop({ 'package.json': '{}', 'tax.test.js': source, '.gitignore': 'node_modules\ncoverage\n' });
    const { reason, report } = await box.check(command);
    expect([reason, report.tests.skipped]).toEqual(['1 of 3 tests failed', 1]);
    expect(listed(report.failures)).toEqual(['tax › rounds (tax.test.js:4)']);
    expect(report.failures[0].message).toContain('off by one');
    expect(report.flaky).toMatchObject([{ name: 'wobbles' }]);
    return box;
  }

  test('Vitest, whose own reporters keep working', async () => {
    const vitest = `${PACKAGE_ROOT}/node_modules/.bin/vitest run --globals`;
    const box = await expectNamed(
      `${vitest} --reporter=junit --outputFile=../own.xml`,
      suite(`it('wobbles', { retry: 1 }, () => { ${WOBBLE} });`),
    );
    expect(box.read('own.xml')).toContain('off by one');
    expect((await box.check(`${vitest} --passWithNoTests absent`)).reason).toBe('it ran no test');
  });

  test.skipIf(!programPath('jest'))('Jest', soak, async () => {
    const box = await expectNamed('jest', suite(`jest.retryTimes(1); it('wobbles', () => { ${WOBBLE} });`));
    expect((await box.check('jest --passWithNoTests --coverage absent')).reason).toBe('it ran no test');
    expect((await box.check('jest --listTests')).status).toBe('passed');
  });

  test.skipIf(!programPath('mocha')).each(['', '--parallel'])('Mocha %s', soak, async (flags) => {
    await expectNamed(
      `mocha ${flags} tax.test.js`,
      suite(`it('wobbles', function () { this.retries(1); ${WOBBLE} });`),
    );
  });
});

test.skipIf(!programPath('pytest'))('pytest, beside its own report and one that a test starts', async () => {
  const box = runnerShop({
    '.gitignore': '__pycache__\n',
    'pytest.ini': '[pytest]\naddopts = --junitxml=../own.xml\n',
    'inner.py': 'def test_inner(): assert False\n',
    'test_tax.py': `import subprocess, sys, pytest
class TestTax:
    def test_rounds(self):
        assert 1 == 2
def test_starts_another():
    assert subprocess.call([sys.executable, "-m", "pytest", "inner.py"]) == 1
@pytest.mark.skip(reason="later")
def test_later(): pass
`,
  });
  const { reason, report } = await box.check(`${programPath('pytest')} -W error`);
  expect([reason, listed(report.failures)]).toEqual(['1 of 2 tests failed', ['TestTax › test_rounds (test_tax.py:4)']]);
  expect(report.skipped).toMatchObject([{ name: 'test_later', message: 'later' }]);
  expect(box.read('own.xml')).toContain('test_rounds');
});

function goShop() {
  const box = runnerShop({
    '.gitignore': 'cover.out\n',
    'go.mod': 'module x.test/app\n\ngo 1.21\n',
    'bare/bare.go': 'package bare\n',
    'tax/tax.go': 'package tax\n\nfunc Tax() int { return 4 }\n\nfunc Unused() int { return 0 }\n',
    'tax/tax_test.go': `package tax
import "testing"
func TestQuiet(t *testing.T) { t.Log("only with -v") }
func TestTable(t *testing.T) {
  t.Run("one", func(t *testing.T) {})
  t.Run("two", func(t *testing.T) { t.Errorf("got %d", Tax()) })
}
func TestLater(t *testing.T) { t.Skip("later") }
`,
  });
  Object.assign(box.vars, TOOL_VARS);
  return box;
}

test.skipIf(lacks('go'))('Go', { timeout: 400_000 }, async () => {
  const box = goShop();
  const { reason, report } = await box.check('go test -vet=off ./...');
  expect([reason, report.tests.skipped]).toEqual(['1 of 3 tests failed', 1]);
  expect(listed(report.failures)).toEqual(['x.test/app/tax › TestTable › two (tax/tax_test.go:6)']);
  expect((await box.check('go test -vet=off ./bare')).reason).toBe('it ran no test');
});

test.skipIf(lacks('go'))('Go prints what it would without deck', { ...soak, timeout: 400_000 }, async () => {
  const box = goShop();
  expect((await box.check('go test -coverprofile cover.out ./...')).report.coverage).toEqual({ lines: 2, covered: 1 });
  const printing = (file) =>
    `for args in ./... '-v ./...' '-C tax'; do go test $args -count=1 || echo $?; done | sed -E 's/[0-9.]+s//' > ${file}`;
  await box.check(printing('../with'));
  await box.check(printing('../without'), { reports: [] });
  expect(box.read('with')).toBe(box.read('without'));
  expect(box.read('with')).toContain('--- FAIL: TestTable/two');
});

test.skipIf(lacks('cargo'))('Cargo, which discovery suggests only for a crate with tests', async () => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const box = runnerShop({ '.gitignore': 'target\nCargo.lock\n', 'Cargo.toml': crate('tax'), 'src/lib.rs': '' });
  Object.assign(box.vars, TOOL_VARS);
  expect((await box.deck('discover')).stdout).not.toContain('cargo test');
  box.commit('app', 'Test', {
    'src/lib.rs':
      '#[test] fn doubles() {}\n#[test] fn rounds() { assert_eq!(1, 2) }\n#[test] #[ignore] fn later() {}\n',
  });
  expect((await box.deck('discover')).stdout).toContain('cargo test');
  const { reason, report } = await box.check('cargo test');
  expect([reason, listed(report.failures)]).toEqual(['1 of 2 tests failed', ['tax › rounds (src/lib.rs:2)']]);
  expect((await box.check('cargo test later')).reason).toBe('it ran no test: its only one was skipped');
});
