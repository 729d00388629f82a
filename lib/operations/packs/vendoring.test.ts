import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { applyVendoring } from '@/lib/engine/packs/vendor/files';
import { addToPack, packSources, updatePack } from './vendoring';

const SOURCES_FILE = 'kit/config/sources.yaml';
const SKILL = 'skills/review/SKILL.md';
const BINARY = Buffer.from([0, 255, 10, 13, 10, 200]);

function setUp(files = {}) {
  const box = sandbox({
    'kit/config/detect.yaml': '',
    [`up/${SKILL}`]: 'Review\n',
    'up/skills/review/scripts/check.sh': 'exit 0\n',
    'up/skills/review/logo.bin': BINARY,
    'up/agents/scout.md': 'Scout\n',
    'up/hooks/hooks.json': '{}',
    'outside/secret.md': 'secret\n',
    ...files,
  });
  chmodSync(box.path('up/skills/review/scripts/check.sh'), 0o755);
  box.initRepos('up');
  // Whatever a test passes as a source, git may only open folders.
  box.vars.GIT_ALLOW_PROTOCOL = 'file';
  return Object.assign(box, {
    add: (input = {}) =>
      callIn(box, addToPack, { source: './up', into: 'kit', skills: ['review'], yes: true, ...input }),
    update: (input = {}) => callIn(box, updatePack, { into: 'kit', ...input }),
    ledger: () => parse(box.read(SOURCES_FILE)).vendored,
    listing: (dir = 'kit') => readdirSync(box.path(dir), { recursive: true }).sort(),
    redirect: (prefix) => appendFileSync(`${box.home}/.gitconfig`, `[url "${box.root}/"]\ninsteadOf = "${prefix}"\n`),
  });
}

test('add previews, then copies bytes and modes and records the commit and the hash', async () => {
  const box = setUp();
  const before = box.listing();
  const preview = await box.add({ all: true, yes: false });
  expect(preview).toMatchObject({
    applied: false,
    hooks_left_out: true,
    items: [{ files: 3 }, { path: 'agents/scout.md' }],
  });
  expect(box.listing()).toEqual(before);

  await box.add({ all: true });
  expect(readFileSync(box.path('kit/skills/review/logo.bin'))).toEqual(BINARY);
  const isExecutable = (file) => (statSync(box.path(`kit/${file}`)).mode & 0o100) !== 0;
  expect([isExecutable('skills/review/scripts/check.sh'), isExecutable(SKILL), box.exists('kit/hooks')]).toEqual([
    true,
    false,
    false,
  ]);
  const sha = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
  expect(box.ledger()).toMatchObject([
    {
      path: 'skills/review',
      source: '../up',
      ref: 'default',
      commit: box.git('up', 'rev-parse', 'HEAD'),
      hash: sha('SKILL.md', 'Review\n', 'logo.bin', BINARY, 'scripts/check.sh', 'exit 0\n'),
    },
    { path: 'agents/scout.md', hash: sha('Scout\n') },
  ]);
  await box.add({ skills: [], with_hooks: true });
  expect(box.read('kit/hooks/hooks.json')).toBe('{}');
});

test("add keeps what the pack has unless forced, and keeps the ledger's comments", async () => {
  const box = setUp({
    [`kit/${SKILL}`]: 'Ours\n',
    'kit/skills/review/old.md': '',
    [SOURCES_FILE]: '# ours\r\nvendored:\r\n',
  });
  expect(await box.add()).toMatchObject({ applied: false, items: [{ action: 'keep' }] });
  expect([box.read(`kit/${SKILL}`), box.ledger()]).toEqual(['Ours\n', null]);
  await box.add({ force: true });
  await box.add({ force: true });
  expect([box.read(`kit/${SKILL}`), box.exists('kit/skills/review/old.md')]).toEqual(['Review\n', false]);
  expect(box.ledger()).toMatchObject([{ replaced: expect.any(String) }]);
  expect(box.read(SOURCES_FILE)).toMatch(/^# ours\r\n/);
});

const edit = (box) => box.write({ [`kit/${SKILL}`]: 'Ours\n' });
const release = (box) => box.commit('up', 'Next', { [SKILL]: 'Theirs\n' });
const withdraw = (box) => [box.git('up', 'rm', '-rq', 'skills'), box.commit('up', 'Drop')];

test.each([
  // state, how it comes about, whether a preview and --yes succeed, the text after --yes and after --force
  ['current', [(box) => box.commit('up', 'Elsewhere', { 'x.md': '' })], [true, true], ['Review\n', 'Review\n']],
  ['local', [edit], [true, true], ['Ours\n', 'Ours\n']],
  ['upstream', [release], [true, true], ['Theirs\n', 'Theirs\n']],
  ['diverged', [edit, release], [true, false], ['Ours\n', 'Theirs\n']],
  ['withdrawn', [withdraw], [true, true], ['Review\n', 'Review\n']],
  ['missing', [(box) => rmSync(box.path('kit/skills'), { recursive: true })], [true, true], [null, null]],
  ['unreachable', [(box) => renameSync(box.path('up'), box.path('gone'))], [false, false], ['Review\n', 'Review\n']],
])('update: %s', async (state, steps, [previewOk, yesOk], [afterYes, afterForce]) => {
  const box = setUp();
  await box.add();
  for (const step of steps) step(box);
  const text = () => (box.exists(`kit/${SKILL}`) ? box.read(`kit/${SKILL}`) : null);
  const before = [text(), box.read(SOURCES_FILE)];
  expect(await box.update({ force: true })).toMatchObject({ ok: previewOk, applied: false, artifacts: [{ state }] });
  expect((await box.update({ check: true, yes: true })).ok).toBe(state === 'current');
  expect([text(), box.read(SOURCES_FILE)]).toEqual(before);
  expect([(await box.update({ yes: true })).ok, text()]).toEqual([yesOk, afterYes]);
  await box.update({ yes: true, force: true });
  expect(text()).toBe(afterForce);
  if (afterForce !== 'Theirs\n') return;
  expect(box.ledger()).toMatchObject([{ commit: box.git('up', 'rev-parse', 'HEAD'), updated: expect.any(String) }]);
  expect((await box.update({ check: true })).ok).toBe(true);
});

test('a changed mode is a change, and the same edit on both sides is none', async () => {
  const box = setUp();
  await box.add({ all: true });
  const state = async (input = {}) =>
    (await box.update({ artifact: 'rev*', ...input })).artifacts.map((each) => each.state).join();
  box.write({ [`kit/${SKILL}`]: 'Theirs\n' });
  release(box);
  expect(await state({ yes: true })).toBe('current');
  chmodSync(box.path('up/skills/review/scripts/check.sh'), 0o644);
  box.commit('up', 'Mode');
  expect(await state()).toBe('upstream');
  await expect(box.update({ artifact: 'reveiw' })).rejects.toThrow('Unknown vendored item');
});

test('a ref is a branch, a tag or a commit, and update follows it', async () => {
  const box = setUp();
  const first = box.git('up', 'rev-parse', 'HEAD');
  box.git('up', 'tag', '1.10');
  release(box);
  for (const ref of ['1.10', first.slice(0, 9)]) {
    expect((await box.add({ ref, force: true })).commit).toBe(first);
    expect((await box.update()).artifacts).toMatchObject([{ ref, state: 'current' }]);
  }
  await expect(box.add({ ref: 'nope' })).rejects.toThrow('could not be fetched');
});

test('owner/repo means GitHub, and credentials in a URL are used once and never kept', async () => {
  const box = setUp();
  box.git('.', 'clone', '-q', '--bare', 'up', 'acme/kit.git');
  box.redirect('https://github.com/');
  box.redirect('https://ada:hunter22@git.invalid/');
  await box.add({ source: 'acme/kit' });
  box.write({ '.deck/workspace.yaml': '' });
  const answer = await box.add({ source: 'https://ada:hunter22@git.invalid/up', skills: [], agents: ['scout'] });
  expect(box.ledger().map(({ source }) => source)).toEqual(['acme/kit', 'https://git.invalid/up']);
  expect((await box.update({ artifact: 'review' })).artifacts).toMatchObject([{ state: 'current' }]);
  const { message } = await box.add({ source: 'https://ada:hunter22@git.invalid/none' }).catch((error) => error);
  expect(message).toContain('https://git.invalid/none could not be fetched');
  const stored = box
    .listing('.deck')
    .map((file) => readFileSync(box.path(`.deck/${file}`), 'latin1'))
    .join();
  expect(stored).toContain('pack.add');
  expect(JSON.stringify([answer, message]) + stored).not.toContain('hunter22');
});

test.each([
  ['https://token@h/a.git?private_token=x', 'https://h/a.git'],
  ['https://ada:p/a@ss@h/a', 'https://h/a'],
  ['https://h:8443/a@b', 'https://h:8443/a@b'],
  ['ssh://git:pw@h:22/a', 'ssh://git@h:22/a'],
  ['git@h:a/b.git', 'git@h:a/b.git'],
])('%s is stored as %s', (given, stored) => expect(withoutCredentials(given)).toBe(stored));

test('a source or a ref that starts with "-" is text', async () => {
  const box = setUp();
  const option = `--upload-pack=touch ${box.path('ran')}`;
  await expect(box.add({ source: option })).rejects.toThrow('is not a source');
  await expect(box.add({ source: `ext::touch ${box.path('ran')}` })).rejects.toThrow('is not a source');
  await expect(box.add({ ref: option })).rejects.toThrow('could not be fetched');
  box.write({ [SOURCES_FILE]: `vendored: [{ path: skills/x, source: "${option}" }]` });
  expect((await box.update()).artifacts).toMatchObject([{ state: 'unreachable' }]);
  expect(box.exists('ran')).toBe(false);
  renameSync(box.path('up'), box.path('-up'));
  expect((await box.add({ source: '-up' })).applied).toBe(true);
});

test('links and ".." in a source are named and never copied, and its filters never run', async () => {
  const box = setUp({ 'up/.gitattributes': '* filter=mark\n' });
  symlinkSync(box.path('outside/secret.md'), box.path('up/skills/review/leak.md'));
  symlinkSync(box.path('outside/secret.md'), box.path('up/agents/leak.md'));
  symlinkSync(box.path('outside'), box.path('up/skills/linked'));
  box.commit('up', 'Links');
  const tree = (...lines) =>
    execFileSync('git', ['mktree'], {
      cwd: box.path('up'),
      env: box.vars,
      input: `${lines.join('\n')}\n`,
      encoding: 'utf8',
    }).trim();
  const folder = (name, id) => `040000 tree ${id}\t${name}`;
  const up = folder('..', tree(folder('..', tree(box.git('up', 'ls-tree', 'HEAD', 'README.md')))));
  const review = tree(box.git('up', 'ls-tree', 'HEAD:skills/review'), up);
  const skills = tree(folder('review', review), box.git('up', 'ls-tree', 'HEAD:skills', 'linked'));
  const top = tree(folder('skills', skills), box.git('up', 'ls-tree', 'HEAD', 'agents', '.gitattributes'));
  box.git('up', 'update-ref', 'HEAD', box.git('up', 'commit-tree', '-m', 'Dots', top));
  appendFileSync(`${box.home}/.gitconfig`, `[filter "mark"]\nsmudge = touch ${box.path('ran')}\n`);

  const outsidePack = () => box.listing('.').filter((file) => !file.startsWith('kit/'));
  const before = outsidePack();
  const { items } = await box.add({ all: true });
  expect(items).toMatchObject([
    { path: 'skills/review', files: 3, left_out: ['../../README.md (not a plain path)', 'leak.md (a link)'] },
    { path: 'agents/scout.md' },
  ]);
  expect(box.listing().filter((file) => /leak|linked|README/.test(file))).toEqual([]);
  expect(outsidePack()).toEqual(before);
  expect((await box.update({ check: true })).ok).toBe(true);
});

test.each(['../outside', 'skills/../../outside', '/tmp', 'config/detect.yaml', 'skills/.'])(
  'the recorded path %s is refused with its line',
  async (path) => {
    const box = setUp({ [SOURCES_FILE]: `vendored:\n  - { path: "${path}", from: skills/review, source: ../up }\n` });
    await expect(box.update({ yes: true, force: true })).rejects.toMatchObject({
      code: 'invalid_file',
      source: { line: 2 },
    });
  },
);

test.each(['skills', 'skills/review', 'config', 'config/sources.yaml'])(
  'a link at %s stops add and update',
  async (place) => {
    const box = setUp();
    await box.add();
    release(box);
    renameSync(box.path(`kit/${place}`), box.path('outside/moved'));
    symlinkSync(box.path('outside/moved'), box.path(`kit/${place}`));
    const outside = () => execFileSync('grep', ['-ra', '', 'outside'], { cwd: box.root, encoding: 'latin1' });
    const before = outside();
    await expect(box.add({ force: true, all: true })).rejects.toThrow('This is a link');
    await expect(box.update({ yes: true, force: true })).rejects.toThrow('This is a link');
    expect([outside(), box.exists('kit/agents')]).toEqual([before, false]);
  },
);

test('a link inside a vendored folder is a local edit, and replacing it leaves its target alone', async () => {
  const box = setUp();
  await box.add();
  rmSync(box.path('kit/skills/review/scripts'), { recursive: true });
  symlinkSync(box.path('outside'), box.path('kit/skills/review/scripts'));
  release(box);
  expect((await box.update({ yes: true, force: true })).artifacts).toMatchObject([
    { state: 'diverged', applied: true },
  ]);
  expect(box.listing('outside')).toEqual(['secret.md']);
});

test('when the last write fails, every item is put back', async () => {
  const box = setUp({ [`kit/${SKILL}`]: 'Ours\n', [SOURCES_FILE]: '# edited meanwhile\n' });
  const before = box.listing();
  const file = (path) => [{ path, bytes: Buffer.from('new'), executable: false }];
  const items = [
    { path: 'skills/review', files: file('SKILL.md') },
    { path: 'agents/a.md', files: file('') },
  ];
  const sourcesFile = { file: box.path(SOURCES_FILE), before: '', after: 'new', change: 'edited' };
  await expect(applyVendoring({ packDir: box.path('kit'), items, sourcesFile })).rejects.toThrow('nothing was written');
  expect([box.listing(), box.read(`kit/${SKILL}`)]).toEqual([before, 'Ours\n']);
});

test('a source that never answers is given up', async () => {
  const box = setUp();
  // The stand-in for ssh only waits, so no host is asked.
  Object.assign(box.vars, { GIT_ALLOW_PROTOCOL: 'ssh', GIT_SSH_VARIANT: 'simple', GIT_SSH_COMMAND: 'sleep 5; :' });
  await expect(box.add({ source: 'git@git.invalid:kit', timeout: 1 })).rejects.toThrow('no answer in 1 s');
});

test('refusals name the way on', async () => {
  const box = setUp({ 'up/a/skills/twin/SKILL.md': 'a', 'up/b/skills/twin/SKILL.md': 'b' });
  await expect(box.add({ skills: [] })).rejects.toMatchObject({ next: expect.stringContaining('--agents  scout') });
  await expect(box.add({ skills: ['reveiw'] })).rejects.toMatchObject({ next: expect.stringContaining('"review"') });
  await expect(box.add({ into: 'outside' })).rejects.toThrow('no config folder');
  await expect(box.add({ skills: ['twin'] })).rejects.toThrow('a/skills/twin and b/skills/twin');
  await box.add({ skills: ['b/skills/twin'] });
  box.commit('up', 'Next', { 'b/skills/twin/SKILL.md': 'b2' });
  await box.update({ yes: true });
  expect(box.read('kit/skills/twin/SKILL.md')).toBe('b2');
});

test("known sources are deck's own pack and those that packs list", async () => {
  const box = setUp({
    '.deck/workspace.yaml': 'packs: [team]\n',
    'team/config/sources.yaml': 'known: [{ name: ours, source: ../up }]',
  });
  expect((await callIn(box, packSources)).known.map(({ name }) => name)).toEqual(['foundations', 'ours']);
  await box.add({ source: 'ours' });
  await box.add({ source: 'foundations', skills: [], all: true });
  const { vendored } = await callIn(box, packSources, { vendored: true, into: 'kit' });
  expect(vendored.map(({ source }) => source)).toEqual(['../up', ...Array(8).fill('deck:foundations')]);
  for (const rule of box.listing('kit/rules')) expect(box.read(`kit/rules/${rule}`)).toMatch(/\nOtherwise: \w/);
  expect((await box.update({ check: true })).ok).toBe(true);
});
