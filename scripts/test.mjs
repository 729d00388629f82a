// Installs what is missing, then runs one suite. A check that fails does not hide the others.
// With --slow, the suite is the tests that are tagged "slow". Without it, it is the untagged ones, and the static checks.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ensureChromium } from './support/browser.mjs';
import { buildIfStale, ensureInstalled, ROOT, readJson, run, runTool, say } from './support/project.mjs';

const { slow } = parseArgs({ options: { slow: { type: 'boolean', default: false } } }).values;
const results = path.join(ROOT, 'test-results', slow ? 'slow' : 'main');
const total = { passed: 0, failed: 0, skipped: 0 };
const failedSteps = [];

ensureInstalled();
const hasBrowser = await ensureChromium();
rmSync(results, { recursive: true, force: true });
// Vitest and Playwright share one demo, which is costly to make.
process.env.DECK_TEST_DEMO ??= path.join(results, 'demo');

if (!slow) {
  step('lint', () => runTool('biome', ['check', '--error-on-warnings']));
  step('imports', () => run(process.execPath, ['scripts/lint-imports.mjs']));
  step('type check', () => runTool('next', ['typegen']) && runTool('tsc', ['--noEmit']));
  step('dead code', () => runTool('knip', ['--no-progress']));
}
if (step('build', buildIfStale)) {
  step('Vitest', vitest);
  step('Playwright', playwright);
}

if (failedSteps.length > 0) say(`failed: ${failedSteps.join(', ')}`);
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = failedSteps.length > 0 ? 1 : 0;

/** A step that fails without a failed test, such as lint or a crash, counts as one failure. */
function step(name, check) {
  say(name);
  const failedBefore = total.failed;
  if (check()) return true;
  failedSteps.push(name);
  total.failed = Math.max(total.failed, failedBefore + 1);
  return false;
}

function vitest() {
  const file = path.join(results, 'vitest.json');
  const reporters = ['--reporter=default', '--hideSkippedTests', '--reporter=json', `--outputFile.json=${file}`];
  const ok = runTool('vitest', ['run', `--tagsFilter=${slow ? 'slow' : '!slow'} && !soak`, ...reporters]);
  const report = readJson(file);
  if (!report) return false;
  // Vitest reports the tests of the other suite as skipped.
  const tests = report.testResults.flatMap((each) => each.assertionResults);
  const inSuite = tests.filter(({ tags }) => tags.includes('slow') === slow && !tags.includes('soak')).length;
  count(report.numPassedTests, report.numFailedTests, inSuite - report.numPassedTests - report.numFailedTests);
  return ok;
}

function playwright() {
  if (!hasBrowser) {
    say('no browser could be installed. Put chromium on PATH, or name one in DECK_CHROMIUM.');
    return false;
  }
  const file = path.join(results, 'playwright.json');
  const reporters = ['--reporter=list,json', `--output=${path.join(results, 'web')}`];
  // A slow test that is declared with and without scripts has the tag twice in its second pass, which is left to the soak.
  const chosen = slow ? ['--grep=@slow', '--grep-invert=@soak|@slow.*@slow'] : ['--grep-invert=@slow|@soak'];
  const ok = runTool('playwright', ['test', ...chosen, ...reporters], {
    PLAYWRIGHT_JSON_OUTPUT_FILE: file,
  });
  const stats = readJson(file)?.stats;
  if (!stats) return false;
  count(stats.expected, stats.unexpected + stats.flaky, stats.skipped);
  return ok;
}

function count(passed, failed, skipped) {
  total.passed += passed;
  total.failed += failed;
  total.skipped += skipped;
}
