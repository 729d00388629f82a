import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { blockerIds, gate, shop } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';

const findings = async (box, id) => (await callIn(box, doctor, {})).areas.find((area) => area.id === id).findings;
const said = async (box, id, level) =>
  (await findings(box, id)).filter((each) => each.level === level).map(({ message }) => message);

test('a base that cannot be told, or names no branch, is a problem exactly where a bundle blocks', async () => {
  const repos = { a: { path: 'a' }, b: { path: 'b', base: 'stable' }, c: { path: 'c' } };
  const box = shop({ repos });
  box.git('a', 'branch', '-m', 'one');
  box.git('a', 'branch', 'two');
  for (const repo of Object.keys(repos)) box.change(repo);
  await box.run({ repos: Object.keys(repos) });
  expect(await said(box, 'repositories', 'problem')).toEqual([
    expect.stringContaining('No branch is known to be the base of a,'),
    'The base of b is stable, and its checkout has no such branch.',
  ]);
  expect(blockerIds(await box.bundle()).filter((id) => id.startsWith('base:'))).toEqual(['base:a', 'base:b']);

  box.git('a', 'branch', 'main');
  box.git('b', 'branch', 'stable');
  expect(await said(box, 'repositories', 'problem')).toEqual([]);
});

test('a collection outside git is a warning, which its command clears', async () => {
  const box = shop({ repos: { a: { path: 'a' } } });
  const [{ level, message, command }] = await findings(box, 'policy');
  expect([level, message]).toEqual(['warning', expect.stringContaining('packs is not in git')]);
  box.git('packs', 'init');
  expect(await said(box, 'policy', 'warning')).toEqual([expect.stringContaining('is committed')]);
  execSync(command, { env: box.vars, stdio: 'pipe' });
  expect(await findings(box, 'policy')).toEqual([]);
});

test('a unit needs a required gate or a reason, and a downstream one gets every gate', async () => {
  const repos = {
    suite: { path: 'suite', downstream: true },
    docs: { path: 'docs', unchecked: 'Only prose' },
    slow: { path: 'slow' },
  };
  const gates = [
    gate('lint', { only_repos: ['suite'] }),
    gate('unit', { only_repos: ['suite'], from_level: 'build' }),
    gate('soak', { only_repos: ['slow'], from_level: 'behavior' }),
  ];
  expect(await said(shop({ repos, gates }), 'gates', 'warning')).toEqual(['No gate runs in slow.']);
});

test('an input that matches no file is named, and so is a repository in which none does', async () => {
  const box = shop({
    repos: { a: { path: 'a' }, b: { path: 'b' } },
    gates: [
      gate('lint', { inputs: ['README.md', 'scr/**', '../a/src/*.c'] }),
      gate('unit', { from_level: 'build', inputs: ['src'] }),
    ],
    files: { 'a/src/main.c': '' },
  });
  expect(await said(box, 'gates', 'warning')).toEqual([
    'The input "scr/**" of the gate lint matches no file.',
    'No input of the gate unit matches a file in b, so no edit there makes it run again.',
  ]);
});

test('a report that git tracks is named, and so is one that names a format', async () => {
  const box = shop({
    repos: { a: { path: 'a' }, b: { path: 'b' } },
    gates: [gate('lint'), gate('unit', { from_level: 'build', reports: ['junit.xml', 'tap', '$output'] })],
    files: { 'a/junit.xml': '' },
  });
  box.write({ 'b/junit.xml': '' });
  expect(await said(box, 'gates', 'warning')).toEqual([
    'The report "junit.xml" of the gate unit is tracked by git in a, so a run that writes it is stale.',
    'The report "tap" of the gate unit is taken for the name of a file.',
  ]);
});
