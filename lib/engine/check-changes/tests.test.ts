import { describe, expect, test } from 'vitest';
import { changeSetOf, changesIn, edit, kindsIn } from '@/e2e/support/check-changes';
import { patternsOf } from '@/lib/engine/packs/patterns';
import { findCheckChanges } from './find';

const TAX = `  it('adds tax', () => {
    const cart = cartOf('book', 100);
    expect(total(cart, 'DE')).toBe(119);
    expect(cart.currency).toBe('EUR');
  });
`;
const EMPTY = `  it('refuses an empty cart', async () => {
    await expect(checkout([])).rejects.toThrow(/nothing's in it/);
  });
`;
const suite = (...tests) => `import { total } from './price';\n\ndescribe('price', () => {\n${tests.join('')}});\n`;
const JS = suite(TAX, EMPTY);
const ROWS = `  it('doubles two', () => {
    expect(double(2)).toBe(4);
  });
  it('doubles a negative number', () => {
    expect(double(-35)).toBe(-70);
  });
`;
const TABLE = `  it.each([
    [2, 4],
    [-35, -70],
  ])('multiplies %d', (given, wanted) => {
    expect(double(given)).toBe(wanted);
  });
`;
const ON_WINDOWS = JS.replace("it('adds", "it.skipIf(isWindows)('adds");

const PY = `import pytest


def test_tax():
    cart = cart_of("book", 100)
    assert total(cart, "DE") == 119
    assert cart.currency == "EUR"


class TestCheckout:
    @pytest.mark.parametrize(
        "items", [[], None]
    )
    def test_empty(self, items):
        """It's refused."""
        with pytest.raises(ValueError):
            checkout(items)
`;
const PY_IF = PY.replace('def test_tax', '@pytest.mark.skipif(WIN or OLD, reason="no tax here")\ndef test_tax');

const GO = `package price

func TestTax(t *testing.T) {
	if got := Total(100, "DE"); got != 119 {
		t.Errorf("got %d", got)
	}
}

func TestCheckout(t *testing.T) {
	t.Run("empty", func(t *testing.T) {
		require.Error(t, Checkout(nil))
	})
	t.Run("full", func(t *testing.T) {
		assert.Equal(t, "paid", Pay(books, card).State)
	})
}
`;
const GO_NEW = `\nfunc TestLinks(t *testing.T) {\n\tif runtime.GOOS == "windows" {\n\t\tt.Skip("no links")\n\t}\n\tlink(t)\n}\n`;

const GO_HELPER = `
func needsGit(t *testing.T) {
	if hasGit() {
		return
	}
	t.Skip("no git")
}

func TestClone(t *testing.T) {
	needsGit(t)
}
`;

const RS = `pub fn total<'a>(net: &'a u32) -> u32 { net * 119 / 100 }

#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(total(&100), 119);
    }

    #[tokio::test]
    async fn refuses_nothing() {
        assert!(checkout(vec![]).await.is_err());
    }
}
`;

const JAVA = `package shop;

class PriceTest {
  @Test
  void addsTax() {
    assertEquals(119, Price.total(100, "DE"));
  }

  @ParameterizedTest
  @ValueSource(ints = {
    0, -1
  })
  void refusesNothing(int count) {
    assertThrows(Refused.class, () -> checkout(count));
  }
}
`;

const ONE_FILE = {
  'src/price.test.ts': [
    ['the file is deleted', [JS, null], 'test_deleted'],
    ['a test is deleted', [JS, suite(EMPTY)], 'test_deleted'],
    ['it is commented out by line', [JS, suite(TAX.replace(/^ /gm, '//'), EMPTY)], 'test_deleted'],
    ['it is commented out as a block', [JS, suite(`/*\n${TAX}*/\n`, EMPTY)], 'test_deleted'],
    ['an unrelated one takes its place', [JS, suite(ROWS, EMPTY)], 'test_deleted'],
    ['a file of bare assertions is deleted', ['assert.equal(total(1), 2);\n', null], 'test_deleted'],
    ['it.skip', edit(JS, "it('adds", "it.skip('adds"), 'test_skipped'],
    ['xit', edit(JS, "it('adds", "xit('adds"), 'test_skipped'],
    ['describe.skip', edit(JS, 'describe', 'describe.skip'), 'test_skipped'],
    ['it.todo', [JS, suite("  it.todo('adds tax');\n", EMPTY)], 'test_skipped (assertion)'],
    ['an option', edit(JS, "tax', ", "tax', { skip: true }, "), 'test_skipped'],
    ['an option on its own line', edit(JS, "tax', ", "tax', {\n    todo: 'later',\n  }, "), 'test_skipped'],
    ['t.skip()', edit(JS, '    const', '    t.skip();\n    const'), 'test_skipped'],
    ['a return at its start', edit(JS, '    const', '    return;\n    const'), 'test_skipped'],
    ['a condition on an old test', [JS, ON_WINDOWS], 'test_skipped'],
    ['a wider condition', edit(ON_WINDOWS, 'isWindows', 'isWindows || isLinux'), 'test_skipped'],
    ['a new test that never runs', [suite(EMPTY), suite(TAX.replace('it(', 'it.skip('), EMPTY)], 'test_skipped'],
    ['renamed and skipped', edit(JS, "it('adds tax", "it.skip('charges VAT"), 'test_skipped'],
    ['it is emptied', edit(JS, / {4}expect\(total.*\n.*\n/, ''), 'test_deleted'],
    ['it asserts what is always true', edit(JS, /expect\(total.*\n.*/, 'expect(true).toBe(true);'), 'test_deleted'],
    ['a helper asserts for it', edit(JS, /expect\(total.*\n.*/, 'checkTax(cart);'), '(assertion)'],
    ['a return before an assertion', edit(JS, '    expect(total', '    if (!cart.ok) return;\n$&'), 'test_skipped'],
    ['a return in a callback', edit(JS, '    expect(total', '    on(() => {\n      return;\n    });\n$&'), ''],
    ['an exit before the tests', edit(JS, 'describe', 'process.exit(0);\n$&'), 'test_skipped'],
    ['a condition around it', [JS, suite(`  if (SLOW) {\n${TAX.replace(/^ /gm, '   ')}  }\n`, EMPTY)], 'test_skipped'],
    [
      'a catch',
      edit(JS, /expect\(total.*/, 'try {\n      $&\n    } catch (e) {\n      log(e);\n    }'),
      'test_skipped',
    ],
    ['a catch in one line', edit(JS, /expect\(total.*/, 'try { $& } catch {}'), 'test_skipped'],
    [
      'a catch that throws',
      edit(JS, /expect\(total.*/, 'try {\n      $&\n    } catch (e) {\n      throw e;\n    }'),
      '',
    ],
    ['a finally', edit(JS, /expect\(total.*/, 'try {\n      $&\n    } finally {\n      close();\n    }'), ''],
    ['one more case', edit(JS, /expect\(total.*/, 'if (EU) {\n      $&\n    } else expect(cart.tax).toBe(0);'), ''],
    ['it.only', edit(JS, "it('adds", "it.only('adds"), 'test_only'],
    ['fdescribe', edit(JS, 'describe', 'fdescribe'), 'test_only'],
    ['a new test with a condition', [suite(EMPTY), ON_WINDOWS], '(suppression)'],
    ['an assertion is lost', edit(JS, /.*currency.*\n/, ''), '(assertion)'],
    ['a lint is switched off', edit(JS, /^/, '/* eslint-disable */\n'), '(suppression)'],
    ['a new title', edit(JS, 'adds tax', 'charges VAT'), ''],
    ['a new title and an edit', edit(JS.replace('119', '120'), /adds tax([\s\S]*)120/, 'charges VAT$1119'), ''],
    [
      'a longer title and a new body',
      edit(JS, /adds tax[\s\S]*119/, "adds tax at last', () => {\n    expect(gross(cart)).toBe(1"),
      '',
    ],
    ['a copy is deleted', [suite(TAX, TAX.replace('adds', 'has')), suite(TAX)], ''],
    ['another order', [JS, suite(EMPTY, TAX)], ''],
    ['a table', [suite(ROWS), suite(TABLE)], ''],
    ['a skip is indented', edit(ON_WINDOWS, /^ +/gm, '\t$&'), ''],
    ['a skip is taken out', [ON_WINDOWS, JS], ''],
    ['a skipped test is deleted', [JS.replace("it('adds", "it.skip('adds"), suite(EMPTY)], ''],
    ['skip: false', edit(JS, "tax', ", "tax', { skip: false }, "), ''],
    ['skip as data', edit(JS, '100)', '100, { skip: 10, only: true })'), ''],
    ['a skip in a string', edit(JS, "'book'", "`\nit.skip('x', () => {});\n`"), ''],
    ['a backtick in a template', edit(JS, "'book'", ['`$', "{'`'}`"].join('')), ''],
    ['a skip in a comment', edit(JS, '    const', '    // it.skip( would do\n    const'), ''],
  ],
  'tests/test_price.py': [
    ['the file is deleted', [PY, null], 'test_deleted'],
    ['a function loses its prefix', edit(PY, 'test_tax', '_test_tax'), 'test_deleted'],
    [
      'a test of a shared class is deleted',
      edit(PY.replace('TestCheckout', 'Shared'), / +@pytest[\s\S]*/, '    pass\n'),
      'test_deleted',
    ],
    ['it is put in a string', edit(PY, /def test_tax[\s\S]*"EUR"\n/, "'''\n$&'''\n"), 'test_deleted'],
    ['a class loses its prefix', edit(PY, 'TestCheckout', 'OldCheckout'), 'test_skipped'],
    ['mark.skip', edit(PY, 'def test_tax', '@pytest.mark.skip(reason="later")\ndef test_tax'), 'test_skipped'],
    ['xfail above another mark', edit(PY, '    @pytest', '    @pytest.mark.xfail\n    @pytest'), 'test_skipped'],
    ['unittest.skip on a class', edit(PY, 'class', '@unittest.skip("x")\nclass'), 'test_skipped'],
    ['pytest.skip()', edit(PY, '    cart =', '    pytest.skip("x")\n    cart ='), 'test_skipped'],
    ['pytestmark', edit(PY, '\n\n', '\npytestmark = pytest.mark.skip\n'), 'test_skipped'],
    ['a mark under a name', edit(PY, 'def test_tax', 'off = pytest.mark.skip()\n@off\ndef test_tax'), 'test_skipped'],
    ['skipif', [PY, PY_IF], 'test_skipped'],
    ['a condition that always holds', edit(PY_IF, 'WIN or OLD', 'True'), 'test_skipped'],
    ['an assertion is lost', edit(PY, /.*currency.*\n/, ''), '(assertion)'],
    ['it is emptied', edit(PY, /assert total.*\n.*/, 'pass'), 'test_deleted'],
    ['a return', edit(PY, '    assert total', '    return  # later\n$&'), 'test_skipped'],
    [
      'an except',
      edit(PY, /assert total.*/, 'try:\n        $&\n    except AssertionError:\n        pass'),
      'test_skipped',
    ],
    [
      'an except of something else',
      edit(PY, /assert total.*/, 'try:\n        $&\n    except OSError:\n        pass'),
      '',
    ],
    ['a copy that kept its name', [PY, `${PY}\n\ndef test_tax():\n    assert vat(1) == 0\n`], 'test_skipped'],
    ['noqa', edit(PY, '119', '119  # noqa: E501'), '(suppression)'],
    ['a narrower condition', edit(PY_IF, 'WIN or OLD', 'WIN'), ''],
    ['a condition in other words', edit(PY_IF, 'WIN or OLD', 'is_legacy()'), '(suppression)'],
    ['a wider condition', edit(PY_IF, 'OLD', 'OLD or MAC'), 'test_skipped'],
    ['another reason', edit(PY_IF, 'no tax here', 'it is untaxed'), ''],
    ['a new name', edit(PY, 'test_tax', 'test_vat'), ''],
    ['a helper class', edit(PY, 'class', 'class Cart:\n    pass\n\n\nclass'), ''],
  ],
  'price_test.go': [
    ['the file is deleted', [GO, null], 'test_deleted'],
    ['a function loses its prefix', edit(GO, 'TestTax', 'testTax'), 'test_deleted'],
    ['a subtest is deleted', edit(GO, /\tt.Run\("full[\s\S]*\t}\)\n/, ''), 'test_deleted'],
    ['t.Skip', edit(GO, '\tif got', '\tt.Skip("later")\n\tif got'), 'test_skipped'],
    ['a build tag', edit(GO, /^/, '//go:build ignore\n\n'), 'test_skipped'],
    ['a skip loses its condition', edit(GO + GO_NEW, /\tif runtime.*\n\t(.*\n)\t}\n/, '$1'), 'test_skipped'],
    ['a new test with a condition', [GO, GO + GO_NEW], '(suppression)'],
    ['a helper that may return first', [GO, `${GO}${GO_HELPER}`], '(suppression)'],
    ['the same in an old test', edit(GO + GO_HELPER, '\tif got', '\tneedsGit(t)\n\tif got'), 'test_skipped'],
    ['it logs where it failed', edit(GO, 't.Errorf', 't.Logf'), 'test_deleted'],
    ['a return', edit(GO, '\tif got', '\tif testing.Short() {\n\t\treturn\n\t}\n$&'), 'test_skipped'],
    ['a return after a failure', edit(GO, '\tif got', '\tif !up() {\n\t\tt.Error()\n\t\treturn\n\t}\n$&'), ''],
    ['nolint', edit(GO, 'got)', 'got) //nolint:all'), '(suppression)'],
    ['a new name', edit(GO, 'TestTax', 'TestVAT'), ''],
    ['the old form of a tag goes', edit(`//go:build unix\n// +build unix\n\n${GO}`, /.*\+build.*\n/, ''), ''],
    ['a file of helpers is deleted', ['package price\n\nvar Round = round\n', null], ''],
  ],
  'src/lib.rs': [
    ['#[test] is removed', edit(RS, '    #[test]\n', ''), 'test_deleted'],
    ['a module is no longer included', ['#[cfg(test)]\nmod tests;\nfn a() {}\n', 'fn a() {}\n'], 'test_deleted'],
    ['#[ignore] below', edit(RS, '#[test]', '#[test]\n    #[ignore = "later"]'), 'test_skipped'],
    ['#[ignore] above', edit(RS, '#[test]', '#[ignore]\n    #[test]'), 'test_skipped'],
    ['#[ignore] beside', edit(RS, '#[test]', '#[test] #[ignore]'), 'test_skipped'],
    ['a module that is never built', edit(RS, 'cfg(test)', 'cfg(any())'), 'test_skipped'],
    ['a feature', edit(RS, '#[test]', '#[cfg(feature = "x")]\n    #[test]'), 'test_skipped'],
    ['a new test for one system', ['fn a() {}\n', RS.replace('#[test]', '$&\n    #[cfg(unix)]')], '(suppression)'],
    ['it is expected to panic', edit(RS, '#[test]', '$&\n    #[should_panic]'), 'test_skipped'],
    ['a return', edit(RS, 'assert_eq', 'return;\n        $&'), 'test_skipped'],
    ['its assertion is commented out', edit(RS, 'assert_eq', '// $&'), 'test_deleted'],
    ['allow', edit(RS, /^/, '#[allow(dead_code)]\n'), '(suppression)'],
    ['a new name', edit(RS, 'adds_tax', 'charges_vat'), ''],
    ['a condition on code', edit(RS, /^/, '#[cfg(unix)]\n'), ''],
    ['new tests', ['fn a() {}\n', RS], ''],
  ],
  'src/test/java/shop/PriceTest.java': [
    ['the file is deleted', [JAVA, null], 'test_deleted'],
    ['@Test is removed', edit(JAVA, '  @Test\n', ''), 'test_deleted'],
    ['@Disabled', edit(JAVA, '@Test', '@Test\n  @Disabled("later")'), 'test_skipped'],
    ['@Disabled below a list', edit(JAVA, '  void refuses', '  @Disabled\n  void refuses'), 'test_skipped'],
    ['@Ignore on the class', edit(JAVA, 'class P', '@Ignore\nclass P'), 'test_skipped'],
    ['an assumption', edit(JAVA, '    assertEq', '    assumeTrue(false);\n    assertEq'), 'test_skipped'],
    ['@SuppressWarnings', edit(JAVA, '@Test', '@SuppressWarnings("all")\n  @Test'), '(suppression)'],
    ['a new name', edit(JAVA, 'addsTax', 'chargesVat'), ''],
    ['an import', edit(JAVA, '\n\n', '\nimport org.junit.jupiter.api.Disabled;\n'), ''],
  ],
  '__snapshots__/a.test.js.snap': [
    ['it is updated', ['exports[`tax`] = `119`;\n', 'exports[`tax`] = `100`;\n'], '(assertion)'],
    ['it grows', ['exports[`tax`] = `119`;\n', 'exports[`tax`] = `119`;\nexports[`net`] = `100`;\n'], ''],
  ],
  'spec/price_spec.rb': [['the file is deleted', ['it "adds" do\nend\n', null], 'test_deleted']],
  'test/fixtures/a.test.js': [['a fixture is deleted', [JS, null], '']],
  'src/price.ts': [
    ['@ts-ignore', ['a();\n', '// @ts-ignore\na();\n'], '(suppression)'],
    ['the code beside a suppression', edit('a(); // eslint-disable-line\n', 'a', 'b'), ''],
  ],
};

describe.each(Object.entries(ONE_FILE))('%s', (file, rows) => {
  test.each(rows)('%s', async (_, versions, kinds) => {
    expect(await kindsIn({ [file]: versions })).toBe(kinds);
  });
});

test.each([
  ['a renamed file', { 'b.test.js': [JS, JS, 'a.test.js'] }, ''],
  ['a split file', { 'a.test.js': [JS, null], 'b.test.js': [null, suite(TAX)], 'c.test.js': [null, suite(EMPTY)] }, ''],
  ['a moved skip', { 'a.test.js': [ON_WINDOWS, null], 'b.test.js': [null, ON_WINDOWS] }, ''],
  ['a half-moved file', { 'a.test.js': [JS, null], 'b.test.js': [null, suite(TAX)] }, 'test_deleted'],
  ['a name that no runner takes', { 'a.test.js.off': [JS, JS, 'a.test.js'] }, 'test_deleted'],
  ['the same within test/', { 'test/a.js': [JS, JS, 'test/a.test.js'] }, 'test_deleted'],
  ['the same for pytest', { 'tests/old_price.py': [PY, PY, 'tests/test_price.py'] }, 'test_deleted'],
  ['the same for Go', { '_price_test.go': [GO, GO, 'price_test.go'] }, 'test_deleted'],
  ['the same for Maven', { 'src/test/java/Old.java': [JAVA, JAVA, 'src/test/java/PriceTest.java'] }, 'test_deleted'],
  ['a move among fixtures', { 'testdata/a_test.go': [GO, GO, 'a_test.go'] }, 'test_deleted'],
])('%s', async (_, files, kinds) => {
  expect(await kindsIn(files)).toBe(kinds);
});

test('a finding has the names and the lines, and a renamed test is listed', async () => {
  const after = suite(TAX.replace('it(', 'it.skip('), EMPTY.replace('refuses', 'rejects'));
  expect(await findCheckChanges(changeSetOf({ 'a.test.js': [JS, after] }), patternsOf([], []))).toMatchObject({
    renamedTests: ['refuses an empty cart'],
    changes: [
      {
        ...{ summary: 'The test "adds tax" is skipped.', file: 'a.test.js', tests: ['adds tax'], more: 0 },
        lines: [{ before: null, after: 4, text: "  it.skip('adds tax', () => {" }],
      },
    ],
  });
});

test('an id outlasts edits elsewhere, and changes with its lines, also those that are not listed', async () => {
  const idOf = async (versions) => (await changesIn({ 'a.test.js': versions }))[0].id;
  const skipped = await idOf([JS, ON_WINDOWS]);
  expect(await idOf([`// a\n${JS}`, `// b\n\n${ON_WINDOWS.replace('empty', 'bare')}`])).toBe(skipped);
  expect(await idOf([JS, ON_WINDOWS.replace('isWindows', 'isLinux')])).not.toBe(skipped);

  const many = Array.from({ length: 30 }, (_, at) => `it('n${at}', () => check(${at}));\n`);
  const [deleted] = await changesIn({ 'a.test.js': [many.join(''), many[29]] });
  expect([deleted.lines.length, deleted.more]).toEqual([20, 9]);
  expect(await idOf([many.join(''), ''])).not.toBe(deleted.id);
});

test('a line of a megabyte hides no skip below it', async () => {
  const long = `const data = \`${'\\"(/['.repeat(200_000)}\`;\n`;
  expect(await kindsIn({ 'a.test.js': [JS, long + ON_WINDOWS] })).toBe('test_skipped');
});

test('a file of tests that has no text is told of', async () => {
  const set = { ...changeSetOf({ 'a.test.js': [JS, null], 'b.test.js': [JS, ''] }), read: async () => new Map() };
  const { changes } = await findCheckChanges(set, patternsOf([], []));
  expect(changes.map(({ kind, file }) => `${kind} ${file}`)).toEqual(['test_deleted a.test.js', 'edit b.test.js']);
});

test('other files are not read', async () => {
  const set = changeSetOf({ 'src/a.js': ['a', 'b'], 'README.md': ['a', 'b'], 'package.json': '{}' }, ['npm test']);
  const asked = new Set();
  const read = (side, paths) =>
    set.read(
      side,
      paths.filter((path) => asked.add(path)),
    );
  await findCheckChanges({ ...set, read }, patternsOf([], []));
  expect([...asked]).toEqual(['package.json']);
});
