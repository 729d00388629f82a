import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { clonedShop } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { LIMITS } from '@/lib/system/limits';
import { renderDiff } from '@/lib/text/diff';
import { showDiff } from './diff';

const diffOf = (box, input = {}, where = {}) =>
  callIn(box, showDiff, { id: 'T-1', ...input }, { role: 'agent', ...where });
const textOf = (diff) => renderDiff(diff, JSON.stringify).join('\n');
const pathsOf = ({ files }) => files.map(({ path }) => path);
const oneRepo = (options = {}) => clonedShop({ repos: { lib: { path: 'lib' } }, remote: false, ...options });
const slow = { tags: 'slow' };

test('it runs from the merge base to the disk of the worktree, and writes nothing', async () => {
  const box = clonedShop({ files: { 'lib/a.txt': 'one\n', 'lib/gone.txt': 'old\n', 'lib/.gitignore': 'out\n' } });
  const top = box.worktree('lib', { files: { 'a.txt': 'one\ntwo\n', 'undone.txt': 'x\n' } });
  box.branch('api', { files: { 'use.txt': 'two\n' } });
  box.theyPush('lib', { 'theirs.txt': 'not ours\n' });
  box.write({
    [`${top}/a.txt`]: 'one\ntwo\nthree\n',
    [`${top}/new.txt`]: 'new\n',
    [`${top}/out`]: '',
    'lib/stray': '',
  });
  for (const file of ['gone.txt', 'undone.txt']) rmSync(`${top}/${file}`);
  const stateOf = () => [box.git(top, 'count-objects'), box.git(top, 'status', '--short')];
  const before = stateOf();

  const diff = await diffOf(box);
  expect(diff).toMatchObject({ file_count: 4, next: null, notes: [] });
  expect(diff.files).toMatchObject([
    { checkout: top, path: 'a.txt', uncommitted: true, hunks: '@@ -1 +1,3 @@\n one\n+two\n+three\n' },
    { path: 'gone.txt', status: 'removed', hunks: '@@ -1 +0,0 @@\n-old\n' },
    { path: 'new.txt', status: 'added', hunks: '@@ -0,0 +1 @@\n+new\n' },
    { checkout: box.path('api'), repos: ['api'], path: 'use.txt', uncommitted: false },
  ]);
  expect(stateOf()).toEqual(before);
  expect(pathsOf(await diffOf(box, { repo: 'api' }))).toEqual(['use.txt']);
  expect(pathsOf(await diffOf(box, { path: './new.txt' }))).toEqual(['new.txt']);
  await expect(diffOf(box, {}, { role: 'viewer' })).rejects.toMatchObject({ code: 'forbidden' });
});

test('secrets are masked, also in the middle of a key', async () => {
  const keyWith = (line) =>
    [
      ['-----BEGIN', 'PRIVATE KEY-----'].join(' '),
      ...Array(9).fill('QUJD'.repeat(16)),
      line,
      ...Array(9).fill('REVG'.repeat(16)),
      '-----END PRIVATE KEY-----\n',
    ].join('\n');
  const box = oneRepo({ files: { 'lib/key.pem': keyWith('T0xE'.repeat(16)) } });
  const token = `ghp_${'a1B2'.repeat(9)}`;
  box.branch('lib', { files: { 'key.pem': keyWith('TkVX'.repeat(16)), '.env': 'DB_PASSWORD=hunter2222\nPORT=80\n' } });
  box.write({ 'lib/a.js': `const password = readPassword();\nuse('${token}', 'from-the-shell');\n` });
  const text = textOf(await diffOf(box, {}, { vars: { DEPLOY_TOKEN: 'from-the-shell' } }));
  expect(text).toContain("+const password = readPassword();\n+use('***', '***');");
  expect(text).toContain('+DB_PASSWORD=***\n+PORT=80');
  expect(text).toContain('=== key.pem (modified)\nNot shown: it differs only in a masked secret');
});

test('binary, large, moved and strangely named files are each told of', slow, async () => {
  const box = oneRepo({
    files: {
      'lib/old.txt': 'moves\n',
      'lib/run.sh': 'true\n',
      'lib/.gitattributes': '*.bat text eol=crlf\n',
      'lib/a.bat': 'a\r\n',
      'outside.txt': 'not for the agent\n',
    },
  });
  const names = ['--flag', ':(top)*', 'a "b".txt', 'line\n=== break', 'é 名.txt'];
  box.branch('lib', { files: Object.fromEntries(names.map((name) => [name, `in ${name.length}\n`])) });
  box.git('lib', 'mv', 'old.txt', 'moved.txt');
  chmodSync(box.path('lib/run.sh'), 0o755);
  symlinkSync('../outside.txt', box.path('lib/link'));
  writeFileSync(Buffer.concat([Buffer.from(box.path('lib/caf')), Buffer.from([0xe9])]), 'latin\n');
  box.write({
    'lib/image.png': Buffer.from([0x89, 0, 1]),
    'lib/huge.txt': 'x'.repeat(LIMITS.patchedFileBytes + 1),
    'lib/a.bat': 'a\r\nb\r\n',
    'lib/colour\x1b[2J': '\x1b[31mred\r\n',
  });
  const diff = await diffOf(box);
  const file = (name) => diff.files.find(({ path }) => path === name);
  for (const name of names) expect(file(name).hunks).toContain(`+in ${name.length}`);
  expect(file('image.png').omitted).toContain('binary');
  expect(file('huge.txt').omitted).toContain('too large');
  expect(file('café').hunks).toContain('+latin');
  expect(file('link').hunks).toContain('+../outside.txt');
  expect(file('a.bat').hunks).toBe('@@ -1 +1,2 @@\n a\n+b\n');
  const text = textOf(diff);
  expect(text).toContain('=== moved.txt (renamed from old.txt, with uncommitted work)\n===');
  expect(text).toContain('=== run.sh (modified, mode 100644 → 100755');
  expect(text).toContain('=== "line\\n=== break" (added)');
  expect(text).toContain('+␛[31mred␍');
  expect(text).not.toMatch(/[^\P{Cc}\n]/u);
});

test('pages are bounded, add up to the whole, and refuse to go on in another diff', slow, async () => {
  const box = oneRepo();
  const files = {
    'a.txt': Array.from({ length: 4000 }, (_, line) => `line ${line}\n`).join(''),
    'b.txt': `${'😀x'.repeat(25_000)}\n`,
    ...Object.fromEntries(Array.from({ length: 160 }, (_, at) => [`many/${at}`, `${at}\n`])),
  };
  box.branch('lib', { files });
  const read = {};
  let [from, last] = [];
  do {
    const page = await diffOf(box, { from });
    expect(textOf(page).length).toBeLessThan(LIMITS.agentPageLength + 500);
    expect(textOf(page).isWellFormed()).toBe(true);
    for (const { path, hunks } of page.files) read[path] = (read[path] ?? '') + hunks;
    [last, from] = [from, page.next ?? undefined];
  } while (from);
  const added = (hunks) => hunks.replace(/^@@.*\n/, '').replace(/^\+/gm, '');
  expect(Object.fromEntries(Object.entries(read).map(([path, hunks]) => [path, added(hunks)]))).toEqual(files);
  box.write({ 'lib/0.txt': 'first\n' });
  await expect(diffOf(box, { from: last })).rejects.toThrow('a file has changed');
});

test("on the base branch it has the task's commits alone, and says what it leaves out", slow, async () => {
  const tasks = [
    { id: 'T-1', repos: ['lib'] },
    { id: 'T-2', repos: ['docs'] },
  ];
  const box = clonedShop({ tasks, remote: false, descriptor: { ignore: ['**/*.md'] } });
  box.change('lib', 'T-1 First', { 'a.txt': 'one\n' });
  box.change('lib', 'T-2 Other', { 'a.txt': 'one\nother\n', 'b.txt': 'other\n' });
  box.change('lib', 'T-1 Second', { 'a.txt': 'one\nother\ntwo\n' });
  box.write({ 'lib/notes.md': 'prose\n', 'api/stray.txt': '' });
  const diff = await diffOf(box);
  expect(
    diff.files.map(({ comparing, hunks }) => [comparing.replace(/^commit \w+: /, ''), hunks.match(/^\+.*/gm)]),
  ).toEqual([
    ['T-1 First', ['+one']],
    ['T-1 Second', ['+two']],
    ['uncommitted work', ['+prose']],
  ]);
  expect(diff.notes).toEqual([expect.stringMatching(/Uncommitted files in .*api are left out/)]);
  rmSync(box.path('api'), { recursive: true });
  expect((await diffOf(box)).notes).toEqual(['api is not checked out here, so its difference is unknown.']);
  await expect(diffOf(box, { id: 'T-9' })).rejects.toThrow('Unknown task');
});

test("in a monorepo a unit's diff has its own files and the shared ones, each once", slow, async () => {
  const repos = { lib: { path: 'mono/lib' }, api: { path: 'mono/api' } };
  const box = clonedShop({ repos, files: { 'mono/lib/a': '', 'mono/api/a': '' }, checkouts: ['mono', 'packs'] });
  box.branch('mono', { files: { 'lib/a': '1\n', 'api/a': '2\n', lock: '3\n' } });
  expect(pathsOf(await diffOf(box))).toEqual(['api/a', 'lib/a', 'lock']);
  expect(pathsOf(await diffOf(box, { repo: 'lib' }))).toEqual(['lib/a', 'lock']);
  expect((await box.deck('brief --task T-1 --path api/')).stdout).toMatch(/^T-1: 1 file differs.*\+2\n$/s);
});
