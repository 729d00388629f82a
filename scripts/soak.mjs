// The property tests and the race for a task, with many more runs and no time limit. Arguments go to Vitest.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ensureChromium } from './support/browser.mjs';
import { buildIfStale, ensureInstalled, fail, ROOT, runTool } from './support/project.mjs';

ensureInstalled();
if (!buildIfStale()) fail('the build failed; its output is above.');

const { globSync } = await import('tinyglobby');
const files = globSync('{lib,db,components,e2e}/**/*.test.ts', { cwd: ROOT }).filter((file) =>
  readFileSync(path.join(ROOT, file), 'utf8').includes("from 'fast-check'"),
);
if (files.length === 0) fail('no test imports fast-check, so there is nothing to soak.');
const soak = { DECK_SOAK: '1' };
const properties = runTool('vitest', ['run', '--testTimeout=0', ...files, ...process.argv.slice(2)], soak);
if (!(await ensureChromium()))
  fail('no browser could be installed. Put chromium on PATH, or name one in DECK_CHROMIUM.');
const race = runTool('playwright', ['test', '--timeout=0', 'claim-race'], soak);
process.exitCode = properties && race ? 0 : 1;
