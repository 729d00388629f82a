// Installs what is missing, then runs every check. One that fails does not hide the others.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { ensureChromium } from './support/browser.mjs';
import { buildIfStale, ensureInstalled, ROOT, readJson, runTool, say } from './support/project.mjs';

const total = { passed: 0, failed: 0, skipped: 0 };
const failedSteps = [];

ensureInstalled();
const hasBrowser = await ensureChromium();

step('lint', () => runTool('biome', ['check', '--error-on-warnings']));
step('type check', () => runTool('next', ['typegen']) && runTool('tsc', ['--noEmit']));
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
  const file = freshReport('vitest');
  const ok = runTool('vitest', ['run', '--reporter=default', '--reporter=json', `--outputFile.json=${file}`]);
  const report = readJson(file);
  if (!report) return false;
  count(report.numPassedTests, report.numFailedTests, report.numPendingTests + report.numTodoTests);
  return ok;
}

function playwright() {
  if (!hasBrowser) {
    say('no browser could be installed. Put chromium on PATH, or name one in DECK_CHROMIUM.');
    return false;
  }
  const file = freshReport('playwright');
  const ok = runTool('playwright', ['test', '--reporter=list,json'], { PLAYWRIGHT_JSON_OUTPUT_FILE: file });
  const stats = readJson(file)?.stats;
  if (!stats) return false;
  count(stats.expected, stats.unexpected + stats.flaky, stats.skipped);
  return ok;
}

function freshReport(name) {
  const file = path.join(ROOT, 'test-results', `${name}.json`);
  rmSync(file, { force: true });
  return file;
}

function count(passed, failed, skipped) {
  total.passed += passed;
  total.failed += failed;
  total.skipped += skipped;
}
