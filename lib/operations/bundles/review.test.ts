import { describe, expect, test } from 'vitest';
import { blocker, clonedShop, expectReady, UNIT } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { AWS_KEY, TOKEN } from '@/e2e/support/secrets';
import { blockerIds } from '@/e2e/support/shop';
import { forOutsiders } from '@/lib/engine/bundles/for-outsiders';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { showChanges } from '@/lib/operations/diffs/show';
import { exportRuns } from '@/lib/operations/gates/report';
import { setToggle } from '@/lib/operations/toggles/set';
import { renderBundle } from '@/lib/text/bundles';
import { acknowledge, withdrawAcknowledgement } from './acknowledge';
import { recordReports } from './record-reports';
import { storedBundle } from './stored';

const manifest = (script) => `${JSON.stringify({ scripts: { test: script } }, null, 2)}\n`;
const jsTest = (call = 'test', more = '') =>
  `${more}${call}('adds the tax', () => {\n  assert.equal(total(100), 119);\n});\n`;
const FILES = {
  'api/package.json': manifest('node --test'),
  'api/src/tax.js': 'export const total = 1;\n',
  'api/src/fee.js': 'export const fee = 1;\n',
  'api/test/tax.test.js': jsTest(),
  'api/test_tax.py': 'def test_tax():\n    assert total(100) == 119\n',
  'api/tax_test.go': 'package api\n\nfunc TestTax(t *testing.T) {\n\tcheck(t)\n}\n',
  'api/src/lib.rs': '#[test]\nfn tax() {\n    assert_eq!(total(100), 119);\n}\n',
  'api/src/test/java/TaxTest.java':
    'class TaxTest {\n  @Test\n  void tax() {\n    assertEquals(119, total(100));\n  }\n}\n',
};
// It names the script, and passes without starting npm.
const shop = (more = {}) => clonedShop({ files: FILES, gates: [{ ...UNIT, per_repo: 'true || npm test' }], ...more });
const edited = (file, from, to) => ({ [file]: FILES[`api/${file}`].replace(from, to) });
const waiting = ({ review }) => review.check_changes.filter((each) => each.blocks && !each.acknowledged);
const acknowledgeAll = (box, bundle, where) =>
  callIn(box, acknowledge, { task: 'T-1', changes: waiting(bundle).map(({ id }) => id) }, where);

describe('a change to the checks', () => {
  test('blocks with its lines in each ecosystem, until a person acknowledges it', async () => {
    const box = shop();
    box.branch('api', {
      files: {
        ...edited('package.json', 'node --test', 'exit 0'),
        '.eslintignore': 'src/tax.js\n',
        'test/tax.test.js': jsTest('test.skip'),
        ...edited('test_tax.py', 'def', '@pytest.mark.skip\ndef'),
        ...edited('tax_test.go', '\tcheck', '\tt.Skip()\n\tcheck'),
        ...edited('src/lib.rs', 'fn', '#[ignore]\nfn'),
        ...edited('src/test/java/TaxTest.java', '@Test', '@Test\n  @Disabled'),
      },
    });
    const bundle = await box.verify();
    expect(blockerIds(bundle)).toEqual(['check_change:api']);
    expect(waiting(bundle)).toHaveLength(7);
    for (const text of [renderBundle(bundle).join('\n'), bundleMarkdown(bundle)])
      for (const line of [
        '"exit 0"',
        '+src/tax.js',
        'test.skip(',
        '+@pytest.mark.skip',
        't.Skip()',
        '+#[ignore]',
        '@Disabled',
      ])
        expect(text).toContain(line);
    expect(JSON.stringify(forOutsiders(bundle))).not.toContain('t.Skip()');

    for (const role of ['agent', 'ci', 'viewer'])
      await expect(acknowledgeAll(box, bundle, { role })).rejects.toThrow('may not');
    await expect(box.waive('check_change:api')).rejects.toThrow('cannot be waived');
    await acknowledgeAll(box, bundle, { role: 'member' });
    const after = await box.bundle();
    expectReady(after);
    expect(bundleMarkdown(after)).toContain(`Acknowledged by ${after.review.check_changes[0].acknowledged.actor}.`);
    await callIn(box, withdrawAcknowledgement, { task: 'T-1', change: waiting(bundle)[0].id });
    expect(waiting(await box.bundle())).toHaveLength(1);
  });

  test('stays acknowledged over other commits and a rebase, and not when its lines change', async () => {
    const box = shop();
    box.branch('api', { files: { '.eslintignore': 'tax.js\n' } });
    const first = await box.bundle();
    await acknowledgeAll(box, first);
    box.change('api');
    box.theyPush('api', { 'other.txt': 'x' });
    box.git('api', 'rebase', '-q', 'origin/main');
    expectReady(await box.verify());

    box.change('api', 'T-1 More', { '.eslintignore': 'tax.js\nfee.js\n' });
    await expect(acknowledgeAll(box, first)).rejects.toThrow('may have changed');
    box.change('api', 'T-1 Back', { '.eslintignore': 'tax.js\n' });
    blocker(await box.verify(), 'check_change:api');
  });

  test("is found by the team's patterns and gates, and in a file that the descriptor ignores", async () => {
    const box = shop({ descriptor: { ignore: ['test/**'] } });
    box.git('api', 'rm', '-q', 'test/tax.test.js');
    box.branch('api', { files: edited('package.json', 'node --test', 'node --test || true') });
    box.editPolicy({ gates: [UNIT] });
    expect(
      waiting(await box.bundle())
        .map(({ kind }) => kind)
        .sort(),
    ).toEqual(['script', 'test_deleted']);
  });

  test('cannot be ruled out by a report that has no scan', async () => {
    const box = shop();
    box.branch('api');
    await box.run();
    const { sightings } = await callIn(box, exportRuns, { task: 'T-1' });
    const at = new Date().toISOString();
    const bare = sightings.map(({ report: { scan, scanned, ...report } }) => ({ report: { ...report, at } }));
    await callIn(box, recordReports, { task: 'T-1', sightings: bare });
    expect(blockerIds(await callIn(box, storedBundle, { task: 'T-1' }))).toEqual(['unscanned:api']);
    expectReady(await box.bundle());
  });
});

describe('secret_scan', () => {
  const LEAK = { 'aws.js': `const id = '${AWS_KEY}';\n` };

  test('blocks on an added secret, and a waiver lasts until that file changes', async () => {
    const box = clonedShop();
    box.branch('api', { files: LEAK });
    const bundle = await box.verify();
    expect(blocker(bundle, 'secret:api:aws.js').why).toContain('an access key to aws.js in api, on line 1');
    expect(JSON.stringify(bundle)).not.toContain(AWS_KEY);
    await box.waive('secret:api:aws.js');
    box.change('api');
    expect((await box.verify()).verdict.state).toBe('ready_with_waivers');
    box.change('api', 'T-1 More', { 'aws.js': `${LEAK['aws.js']}use('${TOKEN}');\n` });
    blocker(await box.verify(), 'secret:api:aws.js');
  });

  test('blocks on a secret that a later commit only took out again', async () => {
    const box = clonedShop();
    const leaked = box.branch('api', { files: LEAK });
    box.change('api', 'T-1 Take the key out', { 'aws.js': 'const id = env.KEY;\n' });
    expect(blocker(await box.verify(), 'secret:api:aws.js').why).toContain(leaked.slice(0, 7));
    box.git('api', 'reset', '-q', '--soft', 'origin/main');
    box.change('api');
    expectReady(await box.verify());
  });

  test("only warns by the team's choice, and never by the task's", async () => {
    const box = clonedShop();
    box.branch('api', { files: LEAK });
    await callIn(box, setToggle, { id: 'secret_scan', value: 'warn', task: 'T-1' }, { role: 'agent' });
    box.editPolicy({ values: { secret_scan: 'warn' } });
    expect(blockerIds(await box.verify())).toEqual(['weakened:secret_scan', 'secret:api:aws.js']);

    const lenient = clonedShop({ values: { secret_scan: 'warn' } });
    lenient.branch('api', { files: LEAK });
    const bundle = await lenient.verify();
    expectReady(bundle);
    expect(bundleMarkdown(bundle)).toContain(
      '**Secret:** The change adds what looks like an access key. `api: aws.js:1`',
    );
  });
});

describe('coverage', () => {
  // Each line of tax.js is run, unless it says "never".
  const MEASURE = `mkdir -p out; { echo SF:tax.js; awk '{ print "DA:" NR "," !/never/ }' tax.js; echo end_of_record; } > out/lcov.info`;
  const measured = (values) =>
    clonedShop({
      repos: { api: { path: 'api' } },
      values,
      gates: [{ ...UNIT, per_repo: MEASURE, reports: ['out/lcov.info'] }],
      files: { 'api/tax.js': 'a\nb\nc\nd\ne\nf\n', 'api/.gitignore': 'out/\n' },
    });

  test('marks the added lines that no test ran, by their numbers in the head', async () => {
    const box = measured({});
    box.branch('api', {
      files: { 'tax.js': 'a\nb\nc\nd\ne\nf\nrun\nnever\nrun\n', 'new.js': 'x\n', 'README.md': 'x\n' },
    });
    box.theyPush('api', { 'tax.js': 'one\ntwo\na\nb\nc\nd\ne\nf\n' });
    const bundle = await box.verify();
    expectReady(bundle);
    expect(bundle.review.coverage).toMatchObject([
      { repo: 'api', covered: 2, missed: 1, files: [{ file: 'tax.js', lines: [8] }], unknown: ['new.js'] },
    ]);
    const [{ files }] = (await callIn(box, showChanges, { task: 'T-1' })).checkouts;
    expect(files.map(({ coverage }) => coverage)).toEqual([
      null,
      { state: 'unknown', covered: [], missed: [] },
      { state: 'measured', covered: [7, 9], missed: [8] },
    ]);
  });

  test("blocks below the team's floor, which a task cannot lower", async () => {
    const box = measured({ coverage_min: 80 });
    box.branch('api', { files: { 'tax.js': 'a\nb\nnever\n' } });
    expect(blockerIds(await box.bundle())).not.toContain('coverage:api');
    await callIn(box, setToggle, { id: 'coverage_min', value: '0', task: 'T-1' }, { role: 'agent' });
    expect(blocker(await box.verify(), 'coverage:api').why).toBe(
      'The tests run 66.6% of the lines of api, and coverage_min is 80.',
    );
    box.editPolicy({ values: { coverage_min: 50 } });
    expect(blockerIds(await box.bundle())).toEqual(['weakened:coverage_min', 'coverage:api']);
    box.editPolicy({});
    box.change('api', 'T-1 Test more', { 'tax.js': 'a\nb\nc\nd\nnever\n' });
    expectReady(await box.verify());
    box.change('api', 'T-1 Add a file that no test loads', { 'fee.js': 'a\nb\nc\n' });
    expect(blocker(await box.verify(), 'coverage:api').why).toContain('No coverage report has fee.js, so only 50%');
  });

  test('blocks where a floor is set and nothing measures it, unless a gate reads the floor itself', async () => {
    const box = clonedShop({ values: { coverage_min: 80 } });
    box.branch('lib');
    expect(blockerIds(await box.verify())).toEqual(['coverage:lib']);
    const own = clonedShop({
      values: { coverage_min: 80 },
      gates: [{ ...UNIT, per_repo: 'test 90 -ge ${toggle.coverage_min}' }],
    });
    own.branch('lib');
    expectReady(await own.verify());
  });
});

test("the Markdown of any bundle fits a pull request's comment, with no block left open", async () => {
  const box = shop();
  box.branch('api', { files: { '.eslintignore': '```\n<!-- /deck:bundle T-1 -->\nsrc/\n' } });
  const bundle = await box.verify();
  const blockers = Array.from({ length: 900 }, () => ({
    ...bundle.verdict.blockers[0],
    edit: { before: 'a\nb', after: 'c' },
  }));
  const markdown = bundleMarkdown({ ...bundle, verdict: { ...bundle.verdict, blockers } });
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/^## .*/gm).slice(0, 2)).toEqual([
    '## What deserves your eyes',
    '## The shortest way to READY',
  ]);
  expect(markdown).not.toContain('<!--');
  expect(markdown).toMatch(/ {2}```\n\nThe rest does not fit/);
});
