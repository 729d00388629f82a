// @module-tag slow

import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox } from '@/e2e/support/fixtures';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';

const DIR = `${PACKAGE_ROOT}/examples/ci`;
const actionlint = (...args) => spawnSync('actionlint', args, { encoding: 'utf8' });

test.skipIf(actionlint('-version').status !== 0)('actionlint accepts the GitHub workflows', () => {
  const workflows = readdirSync(DIR).filter((name) => name.startsWith('github'));
  expect(workflows).toHaveLength(2);
  expect(actionlint(...workflows.map((name) => `${DIR}/${name}`))).toMatchObject({ status: 0, stdout: '' });
});

test('each example is YAML, and gives "deck ci" only flags that it has', async () => {
  const { stdout: help } = await sandbox().deck('ci --help');
  for (const name of readdirSync(DIR)) {
    const steps = JSON.stringify(parse(readFileSync(`${DIR}/${name}`, 'utf8')));
    const flags = steps.match(/deck ci[^)"]*/g).flatMap((line) => line.match(/--[\w-]+/g));
    expect(flags.filter((flag) => !help.includes(`  ${flag} `))).toEqual([]);
  }
});

test('no job of a GitHub workflow has the name of the status', () => {
  for (const name of ['github.yml', 'github-sharded.yml']) {
    const { jobs } = parse(readFileSync(`${DIR}/${name}`, 'utf8'));
    for (const [id, job] of Object.entries(jobs))
      expect([id === 'deck', job.name]).toEqual([false, expect.stringMatching(/^deck \(/)]);
  }
});
