import QuickLRU from 'quick-lru';
import type { CheckChange, MovedTests } from '@/lib/engine/check-changes/schema';
import {
  compareReports,
  isUnnamed,
  isWholeFile,
  type ReportChange,
  shapeOf,
  titleMatcher,
  withoutMoved,
} from '@/lib/engine/test-reports/compare';
import type { ReportReader } from '@/lib/engine/test-reports/flaky';
import type { TestCase, TestCounts } from '@/lib/engine/test-reports/schema';
import { checkName, type Finding, likeness } from '@/lib/engine/verdict/findings';
import type { Attempt } from '@/lib/engine/verdict/shared-results';
import { digest } from '@/lib/system/names';
import { groupsOf, listOf, oneLine, plural } from '@/lib/system/words';
import type { BundleFacts } from './facts';

type Facts = Pick<BundleFacts, 'findings' | 'reach' | 'testReport'>;
type LostTests = CheckChange & { repo: string };

/** Titles as they are written in the source. */
interface KnownTitles {
  /** The diff has flagged these already. */
  tests: ReadonlySet<string>;
  /** The former titles of tests that the diff shows as renamed or moved. */
  renamed: ReadonlySet<string>;
}

/** A required check with a result on the current code, and another with tests on the base. */
interface Pair {
  finding: Finding;
  repo: string;
  now: Attempt;
  base: Attempt;
}

const TESTS_LISTED = 50;

const ranIn = (counts: TestCounts | null | undefined): number => (counts ? counts.passed + counts.failed : 0);
const countsOf = (attempt: Attempt | null): TestCounts | null | undefined => attempt?.result.report?.tests;

/**
 * The tests that ran on the base, and that a passing required check lacks or skips. A failure may have stopped early,
 * so it loses none. `file` is a path from the folder of `repo`.
 */
export function lostTests({ findings, reach, testReport }: Facts, known: KnownTitles): LostTests[] {
  const pairs = findings.flatMap((finding): Pair[] => {
    const { required, outcome, base, check } = finding;
    const repo = check.repo ?? reach.touched[0] ?? reach.reached[0];
    if (!required || outcome.state !== 'passed' || !base || repo === undefined) return [];
    const now = outcome.attempt;
    // A `once` gate may test only the units that its run covers.
    if (check.repo === null && base.run.covered_repos.some((unit) => !now.run.covered_repos.includes(unit))) return [];
    return ranIn(countsOf(base)) > 0 && now.result.report?.id !== base.result.report?.id
      ? [{ finding, repo, now, base }]
      : [];
  });
  const silent = pairs.filter(({ now }) => ranIn(countsOf(now)) === 0);
  // Another operating system has other tests.
  const alike = pairs.filter((pair) => !silent.includes(pair) && likeness(pair.base, pair.now) !== 'none');
  const found = [...silent.map(noTests), ...byName(alike, findings, known, testReport)];
  // Two gates may run the same tests.
  return [...new Map(found.toReversed().map((each) => [each.id, each])).values()].reverse();
}

/**
 * Tests that the diff shows as moved, and that no check has run since. Without a result on the base, they are taken to
 * have run there if other tests in their top folder run now.
 */
export function movedAway(
  { findings, testReport }: Facts,
  moved: readonly (MovedTests & { repo: string })[],
): LostTests[] {
  const testsOf = (attempt: Attempt | null | undefined): TestCase[] | undefined =>
    attempt?.result.report?.tests ? testReport?.(attempt.result.report.id)?.tests : undefined;
  const topOf = (file: string): string => file.slice(0, file.indexOf('/') + 1);
  return groupsOf(moved, ({ repo }) => repo).flatMap((group) => {
    const [{ repo }] = group;
    const checks = findings.filter(({ required, check }) => required && (check.repo ?? repo) === repo);
    if (checks.some(({ outcome }) => outcome.state !== 'passed')) return [];
    const reporting = checks.filter((each) => countsOf(currentOf(each)));
    const [now, base] = [
      reporting.map((each) => testsOf(currentOf(each))),
      reporting.map((each) => testsOf(each.base)),
    ];
    const [ran, ranOnBase] = [ranAmong(now), ranAmong(base)];
    if (now.includes(undefined) || ran.unplaced.some(isUnnamed)) return [];
    const tops = new Set([...ran.files].map(topOf));
    const hasRun = (from: string, tests: string[]): boolean =>
      base.includes(undefined) ? tops.has(topOf(from)) || ran.unplaced.length > 0 : ranOnBase.has(from, tests);
    return group
      .filter(({ file, from, tests }) => !ran.has(file, tests) && hasRun(from, tests))
      .map(({ file, from, tests }) => {
        const summary = `Tests have moved here from ${from}, and no gate runs them here.`;
        const change = changeWith('test_deleted', repo, [from, file, tests.toSorted()], summary);
        return { ...change, file, tests: tests.slice(0, TESTS_LISTED) };
      });
  });
}

/** Some runners give no file for a test that passed, so its title has to tell. */
function ranAmong(reports: readonly (TestCase[] | undefined)[]) {
  const ran = reports.flatMap((tests = []) => tests.filter(({ status }) => status !== 'skipped'));
  const files = new Set(ran.flatMap(({ file }) => file ?? []));
  const unplaced = ran.filter(({ file }) => file === null);
  // A runner names the file that declares a test, which may be compiled output or a helper.
  const has = (file: string, titles: readonly string[]): boolean =>
    files.has(file) || ran.some(titleMatcher(new Set(titles)));
  return { files, unplaced, has };
}

function byName(
  pairs: readonly Pair[],
  findings: readonly Finding[],
  known: KnownTitles,
  read?: ReportReader,
): LostTests[] {
  const compared = pairs.map((pair) => ({ ...pair, change: changeOf(pair, read) }));
  const [isFlagged, isRenamed] = [titleMatcher(known.tests), titleMatcher(known.renamed)];
  // The diff names tests, so what it flags cannot be told from a file, a package or a number that has gone.
  const isNews = (test: TestCase): boolean => !isFlagged(test) && !(known.tests.size > 0 && isUnnamed(test));
  const hasLost = compared.some(({ change }) => change && change.gone.length + change.skipped.length > 0);
  const others = hasLost ? findings.filter((each) => !pairs.some(({ finding }) => finding === each)) : [];
  let come = [
    ...compared.flatMap(({ change }) => change?.come ?? []),
    ...others.flatMap((finding) => newTestsOf(finding, read)),
  ];
  return compared.flatMap(({ change, ...pair }) => {
    if (!change) return known.tests.size > 0 ? [] : fewerTests(pair);
    const skipped = likeness(pair.base, pair.now) === 'machine' ? change.skipped.filter(isNews) : [];
    const unexplained = change.gone.filter(isNews);
    const { lost: gone, fresh } =
      unexplained.length > 0 ? withoutMoved(unexplained, come, isRenamed) : { lost: [], fresh: come };
    come = fresh;
    const isElsewhere = gone.length + skipped.length > 0 ? runElsewhere(pair.finding, findings, read) : () => false;
    return [
      ...listed(
        'test_deleted',
        pair,
        gone.filter((test) => !isElsewhere(test)),
      ),
      ...listed(
        'test_skipped',
        pair,
        skipped.filter((test) => !isElsewhere(test)),
      ),
    ];
  });
}

/** A list of bundles asks again and again. Where names are random, a change is as large as both of its reports. */
const SMALL_CHANGE = 200;
const smallChanges = new QuickLRU<string, ReportChange>({ maxSize: 1000 });
const largeChanges = new QuickLRU<string, ReportChange>({ maxSize: 2 });

/** Null where a report is not at hand. */
function changeOf({ now, base }: Pick<Pair, 'now' | 'base'>, read?: ReportReader): ReportChange | null {
  const [before = '', after = ''] = [base, now].map(({ result }) => result.report?.id);
  const key = `${before} ${after}`;
  const known = smallChanges.get(key) ?? largeChanges.get(key);
  if (known) return known;
  const [then, current] = [read?.(before), read?.(after)];
  if (!then || !current) return null;
  const change = compareReports(then.tests, current.tests);
  (Object.values(change).flat().length > SMALL_CHANGE ? largeChanges : smallChanges).set(key, change);
  return change;
}

const currentOf = ({ outcome }: Finding): Attempt | null =>
  outcome.state === 'passed' || outcome.state === 'failed' ? outcome.attempt : null;

/** Those that another check has gained, as far as that is known. */
function newTestsOf(finding: Finding, read?: ReportReader): TestCase[] {
  const [now, { base }] = [currentOf(finding), finding];
  if (!now?.result.report?.tests || !base || now.result.report.id === base.result.report?.id) return [];
  return changeOf({ now, base }, read)?.come ?? [];
}

/** Whether another check has run a test. One with no result on the base may have got it from any unit or file. */
function runElsewhere(own: Finding, findings: readonly Finding[], read?: ReportReader): (test: TestCase) => boolean {
  const keyOf = ({ repo, file, name }: TestCase, { check }: Finding): string =>
    `${repo ?? check.repo}\0${file}\0${name}`;
  const keys = new Set(
    findings.flatMap((finding) => {
      const report = finding === own ? undefined : currentOf(finding)?.result.report;
      const tests = (report?.tests && read?.(report.id)?.tests) || [];
      return tests.flatMap((test) =>
        test.status === 'skipped' ? [] : finding.base ? keyOf(test, finding) : test.name,
      );
    }),
  );
  return (test) => keys.has(keyOf(test, own)) || keys.has(test.name);
}

function listed(kind: 'test_deleted' | 'test_skipped', pair: Pair, tests: readonly TestCase[]): LostTests[] {
  return groupsOf(tests, ({ repo, file }) => `${repo}\0${file}`).map((group) => {
    const [{ file, repo }] = group;
    const names = group.map(({ name }) => name).sort();
    const quoted = listOf(
      names.map((name) => `"${oneLine(name)}"`),
      3,
    );
    const isOne = names.length === 1;
    const now = kind === 'test_skipped' ? `${isOne ? 'is' : 'are'} skipped now` : `no longer ${isOne ? 'runs' : 'run'}`;
    const what = group.every(isWholeFile) ? 'The tests of' : isOne ? 'The test' : 'The tests';
    const verb = group.every(isWholeFile) ? now.replace(/^is/, 'are').replace(/runs$/, 'run') : now;
    const summary = `${what} ${quoted} ran on the base, and ${verb} in the gate ${pair.finding.gate.id}.`;
    const about = [repo ?? pair.finding.check.repo, file, names.map(shapeOf).sort()];
    return { ...changeWith(kind, repo ?? pair.repo, about, summary), file, tests: names.slice(0, TESTS_LISTED) };
  });
}

function noTests({ finding, repo, base }: Pair): LostTests {
  const summary = `The gate ${checkName(finding)} ran ${plural(ranIn(countsOf(base)), 'test')} on the base, and reports none now.`;
  return changeWith('test_deleted', repo, [finding.check.key], summary);
}

/** By the counts alone. */
function fewerTests({ finding, repo, now, base }: Pair): LostTests[] {
  const lost = ranIn(countsOf(base)) - ranIn(countsOf(now));
  if (lost <= 0 || likeness(base, now) !== 'machine') return [];
  const summary = `The gate ${checkName(finding)} ran ${plural(lost, 'test')} fewer than on the base. The records lack a report that would name them.`;
  return [changeWith('test_deleted', repo, [finding.check.key, lost], summary)];
}

function changeWith(kind: CheckChange['kind'], repo: string, about: unknown[], summary: string): LostTests {
  const id = digest(JSON.stringify(['report', kind, about]));
  return { id, kind, repo, summary, file: null, lines: [], more: 0, tests: [] };
}
