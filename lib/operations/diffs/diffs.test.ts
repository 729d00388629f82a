import { chmodSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, clonedShop } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { AWS_KEY, KEY_LINES, PRIVATE_KEY } from '@/e2e/support/secrets';
import { signOf } from '@/lib/engine/diffs/patch';
import { finishTask } from '@/lib/operations/board/done';
import { THIS_MACHINE } from '@/lib/operations/bundles/refresh';
import { publishBundle } from '@/lib/operations/bundles/revisions';
import { createContext } from '@/lib/operations/context';
import { markSeen } from './looks';
import { showChanges, showPatches } from './show';

const numbered = (count, edits = {}) =>
  Array.from({ length: count }, (_, at) => `${edits[at + 1] ?? `line ${at + 1}`}\n`).join('');

/** Each file as `checkout path`, with its changed lines. */
async function diffOf(box, input = {}) {
  await box.bundle();
  const version = { task: 'T-1', ...input };
  const changes = await callIn(box, showChanges, version);
  const files = changes.checkouts.flatMap(({ name, files }) => files.map((file) => ({ checkout: name, ...file })));
  const { patches } = await callIn(box, showPatches, { ...version, files });
  const entries = files.map((file, at) => {
    const lines = patches[at].hunks.flatMap((hunk) => hunk.lines);
    const changed = lines.filter((line) => signOf(line) !== ' ').map((line) => signOf(line) + line.text);
    return [`${file.checkout} ${file.path}`, { ...file, ...patches[at], lines, changed }];
  });
  return { ...changes, files: Object.fromEntries(entries) };
}

test('the diff has all repositories in merge order, with renames, owners and links to the forge', async () => {
  const box = clonedShop({
    files: {
      'lib/a.js': numbered(40),
      'lib/old.js': numbered(30, { 1: 'old' }),
      'lib/.github/CODEOWNERS': '* @acme/core\n/src/ @ana\n',
      'api/CODEOWNERS': '* @acme/api\n',
      'api/gone.txt': 'bye\n',
    },
  });
  box.git('lib', 'rm', '-q', 'old.js');
  const head = box.branch('lib', {
    files: { 'a.js': numbered(40, { 20: 'twenty' }), 'src/new.js': numbered(30), '.github/CODEOWNERS': '* @me\n' },
  });
  box.git('lib', 'remote', 'set-url', 'origin', 'git@github.com:acme/lib.git');
  expect((await box.bundle()).review.owners).toEqual([
    { owner: '@acme/core', changed: [{ repo: 'lib', files: 2 }], reached: [] },
    { owner: '@ana', changed: [{ repo: 'lib', files: 1 }], reached: [] },
    { owner: '@acme/api', changed: [], reached: ['api'] },
  ]);
  box.git('api', 'rm', '-q', 'gone.txt');
  box.branch('api', { files: { 'package-lock.json': '{}\n' } });

  const { files, checkouts } = await diffOf(box);
  expect(checkouts.map(({ name }) => name)).toEqual(['lib', 'api']);
  expect(files['lib a.js']).toMatchObject({
    ...{ changed: ['-line 20', '+twenty'], added: 1, removed: 1, has_more: true },
    url: `https://github.com/acme/lib/blob/${head}/a.js`,
  });
  expect(files['lib a.js'].lines.map(({ after }) => after)).toEqual([17, 18, 19, null, 20, 21, 22, 23]);
  expect(files['lib src/new.js']).toMatchObject({
    renamed_from: 'old.js',
    changed: ['-old', '+line 1'],
    owners: ['@ana'],
  });
  expect(files['api gone.txt']).toMatchObject({ status: 'removed', changed: ['-bye'] });
  expect(files['api package-lock.json'].kind).toBe('generated');
  expect((await diffOf(box, { whole: true })).files['lib a.js'].lines).toHaveLength(41);
});

test('no content, name or attribute breaks the diff or hides a change', async () => {
  const box = clonedShop({ files: { 'lib/run.sh': 'true\n', 'lib/crlf.txt': 'a\r\nb\r\n', 'lib/link': 'a file\n' } });
  chmodSync(box.path('lib/run.sh'), 0o755);
  box.git('lib', 'rm', '-q', 'link');
  symlinkSync('run.sh', box.path('lib/link'));
  writeFileSync(Buffer.concat([Buffer.from(box.path('lib/caf')), Buffer.from([0xe9])]), 'latin\n');
  writeFileSync(box.path('lib/logo.png'), Buffer.from([137, 0, 1, 2]));
  const strange = '-a "b"\t<i>\n@@ -1 +1 @@.js';
  box.branch('lib', {
    files: {
      '.gitattributes': '* -diff\n',
      'crlf.txt': 'a\r\nc\rdiff --git 0 0\r@@ -9 +9 @@\r\n',
      'min.txt': 'x'.repeat(1_000_000),
      [strange]: 'diff --git 0 0\n',
    },
  });
  const { files } = await diffOf(box);
  expect(files['lib run.sh']).toMatchObject({ mode: { before: '100644', after: '100755' }, hunks: [], note: null });
  expect(files['lib link'].changed).toEqual(['-a file', '+run.sh']);
  expect(files['lib caf\xe9'].changed).toEqual(['+latin']);
  expect(files['lib logo.png'].note).toMatch(/binary/);
  expect(files['lib crlf.txt'].changed).toEqual(['-b\r', '+c\rdiff --git 0 0\r@@ -9 +9 @@\r']);
  expect(files['lib min.txt'].lines).toMatchObject([{ cut: 998_000, unterminated: true }]);
  expect(files[`lib ${strange}`].changed).toEqual(['+diff --git 0 0']);
});

test('no secret reaches the records, and every line keeps its number', async () => {
  const box = clonedShop({ files: { 'lib/old.js': `use('${AWS_KEY}')\n` } });
  box.branch('lib', { files: { 'old.js': 'use(env.KEY)\n', 'key.pem': `${PRIVATE_KEY}after\n` } });
  const { files } = await diffOf(box);
  expect(files['lib old.js'].changed).toEqual(["-use('***')", '+use(env.KEY)']);
  expect(files['lib key.pem'].lines.slice(1).map(({ after, text }) => `${after} ${text}`)).toEqual([
    ...['2 ***', '3 ***', '4 ***', '5 after'],
  ]);
  const stored = ['deck.db', 'deck.db-wal'].map((file) => readFileSync(box.path(`.deck/${file}`), 'latin1')).join();
  for (const secret of [AWS_KEY, ...KEY_LINES]) expect(stored).not.toContain(secret);
});

test('"since" shows what the task did after a look or a revision, and nothing of the base', async () => {
  const box = clonedShop({ files: { 'lib/a.js': numbered(40), 'lib/b.js': 'b\n', 'lib/c.js': 'c\n' } });
  box.branch('lib', { files: { 'a.js': numbered(40, { 5: 'five' }), 'b.js': 'B\n', 'c.js': 'C\n' } });
  await expect(diffOf(box, { since: 'last' })).rejects.toThrow('not marked');
  await callIn(box, markSeen, { task: 'T-1', diffs: (await diffOf(box)).diffs });
  await callIn(box, publishBundle, { task: 'T-1' });

  box.theyPush('lib', { 'a.js': numbered(40, { 38: 'theirs' }) });
  box.git('lib', 'rebase', '-q', 'origin/main');
  expect(await diffOf(box, { since: 'last' })).toMatchObject({ files: {}, last_look: { is_current: true } });
  expect((await diffOf(box, { since: 'last' })).checkouts[0].files).toEqual([]);

  box.change('lib', 'T-1 More', { 'a.js': numbered(40, { 5: 'five', 20: 'twenty', 38: 'theirs' }), 'b.js': 'b\n' });
  box.branch('api', { files: { 'new.js': 'new\n' } });
  for (const since of ['last', 1]) {
    const { files, last_look } = await diffOf(box, { since });
    expect(Object.keys(files)).toEqual(['lib a.js', 'lib b.js', 'api new.js']);
    expect(files['lib a.js']).toMatchObject({ changed: ['-line 20', '+twenty'], added: 1, removed: 1 });
    expect(files['lib b.js']).toMatchObject({ reverted: true, changed: ['-B', '+b'] });
    expect(last_look.is_current).toBe(false);
  }
  expect(Object.keys((await diffOf(box, { revision: 1 })).files)).toEqual(['lib a.js', 'lib b.js', 'lib c.js']);
});

test('an old diff goes once nothing needs it, and a revision keeps its own', async () => {
  const box = clonedShop();
  box.branch('lib', { files: { 'a.js': 'published\n' } });
  await box.bundle();
  await callIn(box, publishBundle, { task: 'T-1' });
  const db = await createContext(box.env(), THIS_MACHINE).records();
  for (const text of ['passing', 'earlier', 'latest']) {
    db.$client.exec("update diffs set at = '2020'; update patches set at = '2020'");
    box.change('lib', 'T-1 More', { 'a.js': `${text}\n` });
    await box.bundle();
  }
  const count = (table) => db.$client.prepare(`select count(*) from ${table}`).pluck().get();
  expect([count('diffs'), count('patches')]).toEqual([3, 3]);
  expect((await diffOf(box, { since: 1 })).files['lib a.js'].changed).toEqual(['-published', '+latest']);
});

test('a frozen bundle keeps its diff when the branch is gone', async () => {
  const box = clonedShop({ tasks: [{ id: 'T-1', title: 'Refunds' }] });
  box.branch('lib', { files: { 'a.js': 'refund\n' } });
  await box.run();
  await callIn(box, finishTask, { id: 'T-1' });
  box.git('lib', 'switch', '-q', 'main');
  box.git('lib', 'branch', '-q', '-D', BRANCH);
  expect((await diffOf(box)).files['lib a.js'].changed).toEqual(['+refund']);
});

test('a monorepo has one diff, and work on the base branch has one too', async () => {
  const repos = { a: { path: 'mono/a' }, b: { path: 'mono/b' } };
  const box = clonedShop({ repos, checkouts: ['mono', 'packs'], files: { 'mono/a/x': '1\n', 'mono/b/x': '1\n' } });
  box.change('mono', 'T-1 First', { 'b/x': '2\n' });
  box.push('mono');
  box.change('mono', 'T-1 Second', { 'b/x': '3\n', 'top.js': `'${AWS_KEY}'\n` });
  const { files, checkouts } = await diffOf(box);
  expect(checkouts).toMatchObject([{ name: 'mono', repos: ['a', 'b'] }]);
  expect(files['mono b/x']).toMatchObject({ repo: 'b', changed: ['-1', '+3'] });
  expect((await box.bundle()).review.secrets).toMatchObject([{ repo: 'a', checkout: 'mono', file: 'top.js' }]);
});

test("another task's unpushed commit is searched too, and stays out of the diff", async () => {
  const box = clonedShop({ files: { 'lib/a.test.js': "test('adds', () => {});\n" } });
  box.change('lib', 'T-1 First', { x: '1\n' });
  box.change('lib', 'T-2 Second', { 'a.test.js': "test.skip('adds', () => {});\n", 'key.js': `'${AWS_KEY}'\n` });
  expect(Object.keys((await diffOf(box)).files)).toEqual(['lib x']);
  const { check_changes, secrets } = (await box.bundle()).review;
  expect([check_changes, secrets]).toMatchObject([[{ kind: 'test_skipped' }], [{ file: 'key.js' }]]);
});
