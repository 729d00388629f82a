import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { API_PACK, mountable, treeOf } from '@/e2e/support/mount';
import { blockerIds, SHARED_PACK } from '@/e2e/support/shop';
import { hashOf } from '@/lib/engine/mounts/disk';
import { doctor } from '@/lib/operations/doctor/check';
import { readJson } from '@/lib/system/files';
import { listMounts, taskMounts } from './list';
import { holdMounts } from './mount';

const RULE = 'api/.claude/rules/deck-errors.md';
const SOURCE = `${API_PACK}/rules/errors.md`;
const SETTINGS = 'api/.claude/settings.local.json';
const states = (box, { files }) =>
  Object.fromEntries(files.map((file) => [file.path.slice(box.root.length + 1), file.state]));

describe('mount and unmount', () => {
  test('copies reach through impacts and couplings, git stays clean, and all goes back as it was', async () => {
    const box = mountable();
    chmodSync(box.path(`${API_PACK}/skills/release/scripts/check.sh`), 0o755);
    box.write({ 'api/.git/info/exclude': '\ufeff# mine, with no line end' });
    rmSync(box.path('lib/.git/info'), { recursive: true });
    const before = treeOf(box);
    const planned = await box.mount({ repos: ['lib'], dry_run: true });
    expect(treeOf(box)).toEqual(before);

    expect(await box.mount({ repos: ['lib'] })).toEqual({ ...planned, dry_run: false });
    expect(planned.mounted).toEqual(['lib', 'api', 'ops']);
    expect(box.read(RULE)).toBe(box.read(SOURCE));
    expect(box.read('CLAUDE.local.md')).toBe('# Team\n\nBe brief.\n');
    expect(statSync(box.path('api/.claude/skills/deck-release/scripts/check.sh')).mode & 0o111).toBe(0o111);
    expect(JSON.parse(box.read(SETTINGS))).toEqual({
      enabledPlugins: { 'kit@shop': true },
      extraKnownMarketplaces: { shop: { source: { source: 'github', repo: 'acme/kit' } } },
    });
    expect(box.status()).toBe('');
    await expect(box.mount()).rejects.toThrow('mounted already');

    expect((await box.unmount()).unmounted[0].removed).toHaveLength(6);
    expect(treeOf(box)).toEqual(before);
    expect(await callIn(box, listMounts)).toEqual([]);
  });

  test('a monorepo, a worktree and a submodule stay clean', async () => {
    const box = mountable({ git: false, repos: { api: { path: 'a [b]/api' }, sub: { path: 'sub' } } });
    box.write({ 'a [b]/api/code.txt': '', 'packs/_repos/sub/rules/x.md': 'x', '.gitignore': '.deck\n' });
    box.initRepos('../upstream', '.');
    box.git('.', '-c', 'protocol.file.allow=always', 'submodule', 'add', '../upstream', 'sub');
    box.commit('.', 'Add it');
    box.git('.', 'worktree', 'add', '-q', '../tree');
    await box.mount();
    const { notes } = await box.mount({ task: 'T-2', repos: ['api'] }, { cwd: '../tree' });
    expect(notes.join()).toContain('linked worktree');
    expect(box.exists('../tree/a [b]/api/.claude/rules/deck-errors.md')).toBe(true);
    expect(box.exists('sub/.claude/rules/deck-x.md')).toBe(true);
    expect(['.', 'sub', '../tree'].map(box.status)).toEqual(['', '', '']);
    await box.unmount();
    expect(['.', 'sub', '../tree'].map(box.status)).toEqual(['', '', '']);
    expect(box.exists('../tree/CLAUDE.local.md')).toBe(true);
  });

  test('nothing is placed over a foreign or tracked file, past a link, or where git would show it', async () => {
    const box = mountable({
      files: { [RULE]: 'theirs', 'api/.gitignore': '!.claude/agents/*\n', '.claude/rules/deck-tone.md': 'mine' },
    });
    rmSync(box.path(RULE));
    mkdirSync(box.path('../elsewhere'));
    symlinkSync(box.path('../elsewhere'), box.path('api/.claude/skills'));
    const { blocked } = await box.mount();
    expect(new Set(blocked.map(({ why }) => why))).toEqual(
      new Set([
        'a file that deck did not place is there',
        'git tracks a file of that name',
        '.gitignore:1 would keep it in git status',
        'a link on its way leads out of the repository',
      ]),
    );
    expect((await box.save()).files).toEqual([]);
    await box.unmount();
    expect(box.read('.claude/rules/deck-tone.md')).toBe('mine');
  });

  test('the stronger pack wins; equal ranks, bad settings and a missing checkout are refused before any effect', async () => {
    const box = mountable({ descriptor: { packs: ['one'] }, files: { 'one/rules/tone.md': 'weak', [SETTINGS]: '{,' } });
    box.git('api', 'rm', '-q', '--cached', '.claude/settings.local.json');
    const before = treeOf(box);
    await expect(box.mount()).rejects.toThrow('not valid JSON');
    box.write({ '../two/rules/x.md': 'two', '../three/rules/x.md': 'three' });
    await expect(box.mount({}, { vars: { DECK_PACKS: '../two:../three' } })).rejects.toThrow('equal rank');
    expect(treeOf(box)).toEqual(before);
    rmSync(box.path('ops'), { recursive: true });
    await expect(box.mount()).rejects.toThrow('no checkout of ops');
    const { overlaid } = await box.mount({ repos: ['lib'], expand: false });
    expect(overlaid).toEqual([{ name: 'rules/tone.md', pack: 'all/default', over: 'one' }]);
  });

  test("a person's settings keep their own plugin, their bytes, and what was added meanwhile", async () => {
    const box = mountable();
    const own = '\ufeff{"enabledPlugins":{"kit@shop":true},\r\n\t"env":{"KEY":"hunter2"}}';
    box.write({ [SETTINGS]: own });
    await box.mount();
    expect([box.read(SETTINGS)[0], box.read(SETTINGS).includes('acme/kit')]).toEqual([own[0], true]);
    expect(readJson(box.path(SETTINGS)).env).toEqual({ KEY: 'hunter2' });
    expect(JSON.stringify(await callIn(box, listMounts))).not.toContain('hunter2');
    await box.unmount();
    expect(box.read(SETTINGS)).toBe(own);

    rmSync(box.path(SETTINGS));
    await box.mount();
    box.write({ [SETTINGS]: JSON.stringify({ ...JSON.parse(box.read(SETTINGS)), model: 'x' }) });
    await box.unmount();
    expect(JSON.parse(box.read(SETTINGS))).toEqual({ model: 'x' });
  });

  test('mounting again follows the pack, also when a file only went away', async () => {
    const box = mountable();
    await box.mount();
    rmSync(box.path(`${API_PACK}/skills/release/scripts/check.sh`));
    await box.mount();
    expect(box.exists('api/.claude/skills/deck-release/scripts')).toBe(false);
    box.append(SOURCE, 'More.\n');
    await box.mount();
    expect(box.read(RULE)).toContain('More.');
  });

  test('two tasks share files, and each takes only its own brief away', async () => {
    const box = mountable({ files: { 'AGENTS.md': 'Ours.\n' } });
    await box.mount({ brief: 'Add a field' });
    await box.mount({ task: 'fix/a', brief: 'Mend a typo' });
    await box.mount({ brief: 'Add two fields' });
    expect(box.read('CLAUDE.local.md')).toMatch(
      /^@AGENTS.md\n\n# Team.*# Task T-1\n\nAdd two fields\n.*Mend a typo\n$/s,
    );
    expect((await box.unmount()).unmounted[0].removed).toEqual([]);
    expect(box.read('CLAUDE.local.md')).not.toContain('fields');
    expect([box.exists(RULE), box.exists(SETTINGS), box.status()]).toEqual([true, true, '']);
    box.append('CLAUDE.local.md', 'A note.\n');
    await expect(box.mount({ task: 'fix/a', brief: 'Other' })).rejects.toThrow('the file was edited');
    expect((await box.unmount({ all: true })).unmounted[0].left).toHaveLength(1);
    expect(box.read('CLAUDE.local.md')).toContain('A note.');
  });

  test('only the last holder unmounts, and /clear does not', async () => {
    const box = mountable();
    const end = (session_id, reason = 'other') => box.unmount({ session: true, session_id, reason });
    await box.mount({}, { vars: { CLAUDE_CODE_SESSION_ID: 'one' } });
    await callIn(box, holdMounts, { session_id: 'two' });
    await callIn(box, holdMounts, { session_id: 'two' });
    expect((await end('two')).still_mounted).toEqual([{ task: 'T-1', holders: ['one'] }]);
    await end('stranger');
    await end('one', 'clear');
    await callIn(box, holdMounts, { session_id: 'three' }, { vars: { CLAUDE_SESSION_ID: 'three' } });
    expect(box.exists(RULE)).toBe(true);
    await end('three');
    expect(box.exists(RULE)).toBe(false);
  });

  test("the earlier tool's manifest is unmounted, links included", async () => {
    const box = mountable();
    const [copy, link] = [box.path(RULE), box.path('api/.claude/rules/deck-link.md')];
    const entry = { kind: 'rule', repo: 'api', source: box.path(SOURCE), pack: 'api' };
    const entries = [
      { ...entry, path: copy, mode: 'copy', hash: hashOf('old') },
      { ...entry, path: link, mode: 'link' },
    ];
    box.write({
      [RULE]: 'old',
      'api/.git/info/exclude': 'mine\n# deck: begin T-1\n.claude/rules/deck-*.md\nCLAUDE.local.md\n# deck: end T-1\n',
      '.deck/mounts/T-1.json': JSON.stringify({ task: 'T-1', created: '2026-01-02T03:04:05', repos: ['api'], entries }),
    });
    symlinkSync(box.path(SOURCE), link);
    expect((await callIn(box, listMounts))[0]).toMatchObject({ holders: ['terminal'], mounted: ['api'] });
    expect((await box.unmount()).unmounted[0].removed).toEqual([copy, link]);
    expect([box.read('api/.git/info/exclude'), box.exists(SOURCE)]).toEqual(['mine\n', true]);
  });
});

describe('save', () => {
  test('carries edits and new files back, and names what it left out', async () => {
    const box = mountable({ files: { 'api/.claude/skills/mine/SKILL.md': 'mine' } });
    await box.mount();
    box.append(RULE, 'And a hint.\n');
    rmSync(box.path('api/.claude/agents/deck-critic.md'));
    box.append(`${SHARED_PACK}/rules/tone.md`, 'Really.\n');
    box.write({
      'api/.claude/rules/deck-paging.md': 'Page.',
      'api/.claude/rules/notes.md': 'Hm.',
      'api/.claude/skills/deck-release/notes.md': 'Tag first.',
      'lib/.claude/rules/deck-homeless.md': 'No pack.',
    });
    expect((await box.unmount({ dry_run: true })).unmounted[0].left).toHaveLength(4);
    expect(states(box, await box.save())).toEqual({
      [RULE]: 'changed',
      'api/.claude/agents/deck-critic.md': 'gone',
      '.claude/rules/deck-tone.md': 'outdated',
      'api/.claude/rules/deck-paging.md': 'new',
      'api/.claude/rules/notes.md': 'left_out',
      'api/.claude/skills/deck-release/notes.md': 'new',
      'lib/.claude/rules/deck-homeless.md': 'left_out',
    });
    expect(box.read(SOURCE)).toContain('And a hint.');
    expect(box.read(`${SHARED_PACK}/rules/tone.md`)).toContain('Really.');
    expect([`rules/paging.md`, 'skills/release/notes.md'].map((file) => box.read(`${API_PACK}/${file}`))).toEqual([
      'Page.',
      'Tag first.',
    ]);
    expect((await box.unmount()).unmounted[0].left).toEqual([
      { path: box.path('lib/.claude/rules/deck-homeless.md'), why: 'new, and not saved' },
    ]);
  });

  test('overwrites neither side of a conflict, until both read the same', async () => {
    const box = mountable();
    await box.mount();
    box.append(RULE, 'Mine.\n');
    box.append(SOURCE, 'Theirs.\n');
    const { code, stdout } = await box.deck('save --task T-1');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/-Theirs\.\n\+Mine\./)]);
    await box.unmount();
    expect([box.read(RULE).includes('Mine.'), box.read(SOURCE).includes('Theirs.'), box.status()]).toEqual([
      true,
      true,
      '',
    ]);
    box.write({ [RULE]: 'Both.', [SOURCE]: 'Both.' });
    await box.save();
    await box.unmount();
    expect(box.exists('api/.claude')).toBe(false);
  });

  test('writes nothing into a pack that ships with deck', async () => {
    const box = mountable({ descriptor: { packs: ['deck:foundations'] } });
    const { files } = await box.mount();
    box.append(files.find(({ pack }) => pack === 'foundations').path, 'Ours.');
    expect((await box.save({ dry_run: true })).files).toMatchObject([{ state: 'left_out' }]);
  });
});

describe('other agents', () => {
  test("each gets its own format, hides none of the repository's instructions, and hears what it cannot get", async () => {
    const box = mountable({ files: { 'api/AGENTS.md': 'Our own.\n', 'api/GEMINI.md': 'Tracked.\n' } });
    box.write({ '.deck/machine.yaml': 'agents: [codex, cursor, copilot, gemini]\n' });
    const before = treeOf(box);
    const { notes } = await box.mount({ brief: 'Add a field' });
    expect(box.read('api/AGENTS.override.md')).toMatch(/^Our own\..*No jokes.*`src.*Give a code.*Add a field\n$/s);
    expect(box.read('api/.cursor/rules/deck-errors.mdc')).toBe(
      '---\ndescription: "Errors"\nglobs: src/**/*.ts,src/**/*.tsx\nalwaysApply: false\n---\n# Errors\n\nGive a code.\n',
    );
    expect(box.read('.github/instructions/deck-_instructions.instructions.md')).toMatch(
      /applyTo: "\*\*".*Be brief.*Add a field/s,
    );
    expect(box.read('GEMINI.md')).toMatch(/Be brief.*No jokes.*Add a field/s);
    expect(['.agents', '.github'].map((dir) => box.exists(`api/${dir}/skills/deck-release/SKILL.md`))).toEqual([
      true,
      true,
    ]);
    expect(notes.join('\n')).toMatch(
      /Codex cannot receive subagents.*Cursor cannot receive plugins.*Gemini CLI gets no rules and no brief in api/s,
    );
    expect([box.status(), box.exists('api/.claude')]).toEqual(['', false]);
    await box.unmount();
    expect(treeOf(box)).toEqual(before);
  });

  test.each(['\r', '\r\n'])('a rule with the line end %j is translated alike', async (end) => {
    const box = mountable({
      files: { [SOURCE]: ['\ufeff---', 'paths: a/**', '---', '# Errors ', 'Give a code.'].join(end) },
    });
    await box.mount({ agents: ['cursor'] });
    expect(box.read('api/.cursor/rules/deck-errors.mdc')).toBe(
      `---\ndescription: "Errors"\nglobs: a/**\nalwaysApply: false\n---\n# Errors ${end}Give a code.`,
    );
  });

  test('instructions with a byte-order mark are mounted without it, and saved with it', async () => {
    const source = `${SHARED_PACK}/CLAUDE.md`;
    const box = mountable({ files: { [source]: '\ufeff# Team\n', 'AGENTS.md': 'Ours.\n' } });
    await box.mount();
    expect(box.read('CLAUDE.local.md')).toBe('@AGENTS.md\n\n# Team\n');
    expect((await callIn(box, listMounts))[0].drift).toEqual([]);
    box.append('CLAUDE.local.md', 'More.\n');
    await box.save();
    expect(box.read(source)).toBe('\ufeff# Team\nMore.\n');
  });

  test('an edit in a translated file is saved under its front matter; two differing edits conflict', async () => {
    const box = mountable();
    await box.mount({ agents: ['codex', 'cursor'] });
    const edit = (file, text) => box.write({ [file]: box.read(file).replace('Give a code.', text) });
    edit('api/AGENTS.override.md', 'Give a number.');
    edit('api/.cursor/rules/deck-errors.mdc', 'Give a word.');
    expect(Object.values(states(box, await box.save()))).toEqual(['conflict', 'conflict']);
    rmSync(box.path('api/.cursor/rules/deck-errors.mdc'));
    await box.save();
    expect(box.read(SOURCE)).toBe('---\npaths: ["src/**/*.{ts,tsx}"]\n---\n# Errors\n\nGive a number.\n');
    box.write({ 'api/AGENTS.md': 'Written later.' });
    expect(states(box, await box.save())['api/AGENTS.override.md']).toBe('outdated');
  });
});

test('the bundle blocks on a mount, and the doctor and the task tell what is not saved', async () => {
  const box = mountable();
  await box.mount({ repos: ['api'] });
  box.change('api');
  await box.run();
  box.append(RULE, 'A hint.\n');
  const bundle = await box.bundle();
  expect(bundle.verdict.blockers).toMatchObject([
    { kind: 'mounted', fix: 'deck save --task T-1 && deck unmount --task T-1' },
  ]);
  expect(bundle).toMatchObject({
    hygiene: { mounted: 7, manifest: '.deck/mounts/T-1.json' },
    change: { named: ['api'] },
  });
  const [{ drift }] = (await callIn(box, taskMounts, { id: 'T-1' })).mounts;
  expect(drift).toMatchObject([{ path: RULE, state: 'changed', diff: expect.stringContaining('+A hint.') }]);
  expect(JSON.stringify(await callIn(box, doctor))).toContain('edited, and is not saved');
  await box.save();
  await box.unmount();
  expect(blockerIds(await box.bundle())).toEqual([]);
});

test('commits that name no task are taken from the first mount on', async () => {
  const box = mountable();
  await box.mount({ repos: ['ops'] });
  await box.unmount();
  box.vars.GIT_COMMITTER_DATE = new Date(Date.now() + 2000).toISOString();
  box.change('ops', 'No id here');
  expect((await box.bundle()).change).toMatchObject({ touched: ['ops'], exact: false });
});
