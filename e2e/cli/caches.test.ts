import { readdirSync, readFileSync, statSync, truncateSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';

const DESCRIPTOR = '.deck/workspace.yaml';
// Only a long file is worth a copy.
const PADDING = `# ${'-'.repeat(1100)}\n`;
const descriptor = (reached) =>
  `${PADDING}repos:\n  api:\n    impacts: [${reached}]\n  web: { path: web }\n  app: {}\n`;

function sandbox(files) {
  const box = new Sandbox(files);
  onTestFinished(() => box.remove());
  return box;
}

/** Writes in place, and leaves the size and the time as they were. */
function editUnseen(box, file, text) {
  const { atimeMs, mtimeMs, size } = statSync(box.path(file));
  box.write({ [file]: text });
  utimesSync(box.path(file), atimeMs / 1000, mtimeMs / 1000);
  expect(statSync(box.path(file)).size).toBe(size);
}

function copiesIn(box) {
  const dir = path.join(box.home, '.deck/cache/yaml');
  return readdirSync(dir).map((name) => path.join(dir, name));
}

test('the next command sees an edit that keeps the size and the time', async () => {
  const choices = (level) => `${PADDING}values: { gate_level: ${level} }\n`;
  const box = sandbox({ [DESCRIPTOR]: descriptor('web'), '.deck/toggles.yaml': choices('static') });
  const answers = async () => [
    (await box.json('impact api')).impacted,
    (await box.json('toggle get gate_level')).value,
  ];
  expect(await answers()).toEqual([['web'], 'static']);
  const copies = copiesIn(box);
  editUnseen(box, DESCRIPTOR, descriptor('app'));
  editUnseen(box, '.deck/toggles.yaml', choices('deploy'));
  expect(await answers()).toEqual([['app'], 'deploy']);
  expect(copiesIn(box)).toEqual(copies);
  for (const copy of copies) expect(statSync(copy).mode & 0o077).toBe(0);

  // The copy's text now merely begins with the file's.
  box.write({ [DESCRIPTOR]: descriptor('app').replace('  app: {}\n', '') });
  expect((await box.json('impact api')).impacted).toEqual([]);
});

test('answers, lines and warnings are the same from a copy, from a torn one, and with no room for one', async () => {
  const box = sandbox({ [DESCRIPTOR]: `${descriptor('web')}ignor: [x]\n` });
  const ask = (vars) => box.deck('impact api --why web --json', { vars });
  const first = await ask();
  expect(JSON.parse(first.stdout).why.edges).toMatchObject([{ line: 4 }]);
  expect(first.stderr).toContain('Did you mean "ignore"?');
  const made = copiesIn(box).map((copy) => statSync(copy).ino);
  expect(await ask()).toEqual(first);
  expect(copiesIn(box).map((copy) => statSync(copy).ino)).toEqual(made);
  for (const copy of copiesIn(box)) truncateSync(copy, readFileSync(copy).length - 3);
  expect(await ask()).toEqual(first);
  box.write({ 'blocked/cache': '' });
  expect(await ask({ DECK_HOME_STATE: box.path('blocked') })).toEqual(first);
});

test('--stale runs a gate again after an edit that keeps the size and the time', async () => {
  const box = sandbox({
    [DESCRIPTOR]: 'packs: [pack]\nrepos: { web: { path: web } }\n',
    'pack/config/gates.yaml': 'gates: [{ id: unit, per_repo: grep -q good state }]\n',
    'web/state': 'good',
  });
  box.initRepos('web');
  expect((await box.deck('gate run --task T')).code).toBe(0);
  editUnseen(box, 'web/state', 'poor');
  expect(await box.json('gate run --task T --stale')).toMatchObject({ status: 'failed' });
});
