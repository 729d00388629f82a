// @module-tag slow

import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { API_PACK, mountable, treeOf } from '@/e2e/support/mount';
import { SHARED_PACK } from '@/e2e/support/shop';
import { doctor } from '@/lib/operations/doctor/check';
import { listMounts } from './list';

const SKILL = `${SHARED_PACK}/skills/review/SKILL.md`;
const SHARED = {
  [SKILL]: '---\nname: review\ndescription: Look it over\n---\nRead the diff.\n',
  [`${SHARED_PACK}/agents/scout.md`]: '---\nname: scout\ndescription: Looks\n---\nLook.\n',
};
const RULE = 'api/.claude/rules/deck-errors.md';
const there = (box, dir, ...names) => names.filter((name) => box.exists(`${dir}/${name}`));

describe('an agent that is started in a checkout', () => {
  const [skill, agent, rule] = ['skills/deck-review/SKILL.md', 'agents/deck-scout.md', 'rules/deck-tone.md'].map(
    (name) => `.claude/${name}`,
  );

  test('finds there all that it does not look for above', async () => {
    const sql = { [`${SHARED_PACK}/rules/sql.md`]: '---\npaths: ["**/*.sql"]\n---\nNo stars.' };
    const src = { [`${SHARED_PACK}/rules/src.md`]: '---\npaths: ["src/**"]\n---\nNo logs.' };
    const box = mountable({ files: { ...SHARED, ...sql, ...src } });
    const before = treeOf(box);
    await box.mount({ agents: ['claude', 'gemini', 'cursor', 'copilot'], brief: 'Add a field' });
    const rules = ['sql', 'src'].map((name) => `.claude/rules/deck-${name}.md`);
    expect(there(box, 'ops', skill, agent, rule, ...rules, 'CLAUDE.local.md')).toEqual([skill, agent, rules[1]]);
    expect(box.read('ops/GEMINI.md')).toMatch(/Be brief.*No jokes.*Add a field/s);
    expect(box.read('ops/.cursor/rules/deck-_instructions.mdc')).toMatch(/Be brief.*Add a field/s);
    expect(box.read('ops/.github/instructions/deck-_instructions.instructions.md')).toMatch(/Be brief.*Add a field/s);
    const copilots = ['tone', 'src'].map((name) => `.github/instructions/deck-${name}.instructions.md`);
    expect([there(box, 'ops', ...copilots), box.exists('.github/instructions')]).toEqual([[copilots[0]], false]);
    expect(['lib', 'api', 'ops'].map(box.status)).toEqual(['', '', '']);
    await box.unmount();
    expect(treeOf(box)).toEqual(before);
  });

  test('a checkout of several units has them once, at its top', async () => {
    const box = mountable({ git: false, files: SHARED, repos: { a: { path: 'mono/a' }, b: { path: 'mono/b' } } });
    box.write({ 'mono/a/x': '', 'mono/b/x': '' });
    box.initRepos('mono');
    expect(await box.mount({}, { cwd: 'mono/b' })).toMatchObject({ reaches_here: true });
    expect(['mono', 'mono/a', 'mono/b'].map((dir) => there(box, dir, skill))).toEqual([[skill], [], []]);
    expect(box.status('mono')).toBe('');
  });

  test('a worktree outside the root gets everything, also when the task was mounted before it was made', async () => {
    const box = mountable({ files: SHARED });
    await box.mount({ repos: ['ops'], expand: false });
    box.git('ops', 'worktree', 'add', '-q', '../../tree');
    expect(await box.mount({ brief: 'Add a field' }, { cwd: '../tree' })).toMatchObject({ reaches_here: true });
    expect(there(box, '../tree', skill, agent, rule)).toEqual([skill, agent, rule]);
    expect(box.read('../tree/CLAUDE.local.md')).toMatch(/Be brief.*Add a field/s);
    expect([box.status('../tree'), box.exists('ops/.claude')]).toEqual(['', false]);
    await expect(box.mount()).rejects.toThrow('mounted already');
    const other = await box.mount({ task: 'T-2', repos: ['lib'], expand: false }, { cwd: '../tree' });
    expect(other.reaches_here).toBe(false);
  });
});

describe("a skill's name", () => {
  const COPY = 'api/.claude/skills/deck-review/SKILL.md';

  test.each([
    [
      '---\nname: review\ndescription: D\n---\nname: body\n',
      '---\nname: deck-review\ndescription: D\n---\nname: body\n',
    ],
    ['\ufeff---\r\ndescription: D\r\n---\r\n', '---\r\nname: deck-review\r\ndescription: D\r\n---\r\n'],
    ['---\ndescription: D\n"name": >-\n  Review\n---\n', '---\ndescription: D\nname: deck-review\n---\n'],
    ['No front matter.\n', 'No front matter.\n'],
  ])("is its folder's in the copy, and its own again once saved: %j", async (source, copy) => {
    const box = mountable({ files: { [SKILL]: source } });
    await box.mount({ repos: ['api'], expand: false });
    expect(box.read(COPY)).toBe(copy);
    box.append(COPY, 'More.');
    await box.save();
    expect(box.read(SKILL)).toBe(`${source}More.`);
    expect((await box.unmount()).unmounted[0].left).toEqual([]);
  });

  test('a new skill is saved without the prefix', async () => {
    const box = mountable();
    await box.mount();
    box.write({ [COPY]: '---\nname: deck-review\ndescription: D\n---\n' });
    await box.save();
    expect(box.read(`${API_PACK}/skills/review/SKILL.md`)).toBe('---\nname: review\ndescription: D\n---\n');
    expect((await callIn(box, listMounts))[0].drift).toEqual([]);
  });
});

describe('rules under mount.yaml', () => {
  const listing = (text) => ({ files: { [`${SHARED_PACK}/config/mount.yaml`]: `rules:\n  - ${text}\n` } });

  test.each(['{ file: rules/tone.md, repos: [ops] }', '{ file: tone.md, repos: ops }'])('%s', async (entry) => {
    const box = mountable(listing(entry));
    await box.mount({ agents: ['claude', 'codex'] });
    expect(['.', 'api', 'ops'].filter((dir) => box.exists(`${dir}/.claude/rules/deck-tone.md`))).toEqual(['ops']);
    expect(['.', 'api', 'ops'].filter((dir) => box.read(`${dir}/AGENTS.override.md`).includes('jokes'))).toEqual([
      'ops',
    ]);
    box.append('ops/.claude/rules/deck-tone.md', 'Really.');
    await box.save();
    expect(box.read(`${SHARED_PACK}/rules/tone.md`)).toContain('Really.');
  });

  test.each([
    [listing('{ file: rules/tome.md, repos: [ops] }'), 'has no rule "rules/tome.md"'],
    [listing('{ file: rules/tone.md, repo: ops }'), 'does not read the key "repo"'],
    [{ files: { [`${SHARED_PACK}/rules/tone.md`]: '---\npaths: [src/**\n---\nNo.' } }, 'not valid YAML'],
  ])('a rule whose limit cannot be read is placed nowhere: %j', async (given, message) => {
    const box = mountable(given);
    await expect(box.mount()).rejects.toThrow(message);
    expect(box.exists('.claude')).toBe(false);
  });
});

describe('a mount follows', () => {
  const moveTo = (box, name, move = renameSync) => {
    const to = box.path(`../${name}`);
    mkdirSync(box.path(`../${name}/..`), { recursive: true });
    move(box.root, to);
    box.root = to;
  };
  const rewrite = (box, change) =>
    box.write({ '.deck/mounts/T-1.json': JSON.stringify(change(JSON.parse(box.read('.deck/mounts/T-1.json')))) });

  test.each([
    ['a moved workspace', (manifest) => manifest],
    ['one whose manifest does not name its root', ({ root: _, ...manifest }) => manifest],
  ])('%s', async (_, change) => {
    const box = mountable({ files: SHARED });
    const before = treeOf(box);
    await box.mount({ brief: 'Add a field', agents: ['claude', 'codex'] });
    rewrite(box, change);
    moveTo(box, 'deeper/store');
    expect((await callIn(box, listMounts))[0].drift).toEqual([]);
    box.append(RULE, 'A hint.\n');
    await box.save();
    expect(box.read(`${API_PACK}/rules/errors.md`)).toContain('A hint.');
    await box.unmount();
    expect(treeOf(box)).toEqual(before);
  });

  test("a copy, whose unmount leaves the original's files", async () => {
    const box = mountable();
    await box.mount();
    moveTo(box, 'copy', (from, to) => cpSync(from, to, { recursive: true }));
    await box.unmount();
    expect([box.exists(RULE), box.exists(`../shop/${RULE}`)]).toEqual([false, true]);
  });

  test('a worktree that lost its checkout is named, with the command that mends it', async () => {
    const box = mountable();
    const tree = box.path('../tree');
    box.git('api', 'worktree', 'add', '-q', tree);
    await box.mount({ repos: ['api'], expand: false }, { cwd: '../tree' });
    moveTo(box, 'store');
    const advice = { next: expect.stringContaining(`git worktree repair ${tree}`) };
    await expect(box.unmount()).rejects.toMatchObject(advice);
    const { areas } = await callIn(box, doctor, {});
    expect(areas.find(({ id }) => id === 'mounts').findings).toMatchObject([advice]);
    box.git('api', 'worktree', 'repair', tree);
    await box.unmount();
    expect(box.exists('../tree/.claude')).toBe(false);
  });

  test('a moved checkout, and not a worktree that was removed', async () => {
    const box = mountable();
    await box.mount();
    box.git('ops', 'worktree', 'add', '-q', '../../tree');
    await box.mount({ task: 'T-2', repos: ['ops'], expand: false }, { cwd: '../tree' });
    rmSync(box.path('../tree'), { recursive: true });
    renameSync(box.path('api'), box.path('service'));
    box.write({ '.deck/workspace.yaml': box.read('.deck/workspace.yaml').replace('path: api', 'path: service') });
    const gone = (await callIn(box, listMounts)).map(({ drift }) => drift.length > 0);
    expect(gone).toEqual([false, true]);
    await box.unmount({ all: true });
    expect([box.exists('service/.claude/rules/deck-errors.md'), box.status('service')]).toEqual([false, '']);
    expect(box.read('service/.git/info/exclude')).not.toContain('deck');
  });
});

test('a mount says when it begins a task that no board has', async () => {
  const box = mountable({ files: { 'TODO.md': '- [ ] SHOP-15 Refunds\n' } });
  box.append('.deck/workspace.yaml', 'backlog: [{ type: markdown, file: TODO.md }]\n');
  const notes = async (task) => (await box.mount({ task, repos: ['api'], dry_run: true })).notes.join(' ');
  expect(await notes('SHOP-150')).toMatch(/No board has SHOP-150.*Did you mean "SHOP-15"/);
  expect(await notes('SHOP-15')).not.toContain('No board');
});
