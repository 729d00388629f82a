import { describe, expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { fakeModels } from '@/e2e/support/models';
import { shop } from '@/e2e/support/shop';
import { listConsultations } from '@/lib/operations/consultations/show';
import { mountTask } from '@/lib/operations/mounts/mount';
import { applyProposal } from './apply';
import { draftProposal, proposeFromHistory } from './draft';

const DESCRIPTOR = '.deck/workspace.yaml';
const PACK = 'packs/_repos/orders';
const sure = { evidence: 'a.ts:1', confidence: 'high' };
const edge = (from, to, confidence = 'high') => ({ from, to, why: `${to} imports ${from}`, confidence });
const toggle = {
  id: 'lock_tables',
  title: 'Table locks',
  summary: '',
  values: ['never', 'short'],
  defends: { never: 'Safe', short: 'Fast' },
  confidence: 'high',
};
const DRAFT = {
  repo: 'elsewhere',
  gates: [{ id: 'types', title: 'Types', from_level: 'static', command: 'tsc', ...sure }],
  rules: ['../../Escape', 'money', 'dates'].map((name) => ({
    name,
    paths: ['src/**'],
    consequence: '---\nx: 1',
    ...sure,
  })),
  toggles: [toggle],
  questions: [{ question: 'Why two queues?', context: 'Both are in use.', evidence: 'q.ts:9' }],
  unsure: ['Whether legacy/ is used'],
};

function drafting(scripts, executors = []) {
  const box = shop({ files: { [`${PACK}/config/gates.yaml`]: '# Ours.\ngates: []\n' } });
  const kept = (kind, proposal) => {
    box.write({
      '.deck/proposals/old.json': JSON.stringify({
        kind,
        at: '2026-01-02T03:04:05',
        cost: { usd: 1 },
        prompt: '',
        proposal,
      }),
    });
    return 'old.json';
  };
  return Object.assign(box, fakeModels(box, scripts, executors), {
    kept,
    draft: (of, input) => callIn(box, draftProposal, { of, yes: true, ...input }),
    apply: (file, input, where) => callIn(box, applyProposal, { file, ...input }, where),
  });
}

describe('drafting', () => {
  test('a pack: progress, a file and no edit; applied, it adds rules, gates and questions but no toggle', async () => {
    const box = drafting({ claude: [{ does: { say: DRAFT, reads: ['orders/README.md'], usd: 1.12 } }] });
    const { stdout, stderr } = await box.deck('propose pack orders --budget 1 --yes --json');
    expect(stderr).toMatch(/not the one under way.*--no-neighbours.*Read orders\/README.md/s);
    const { proposal, notes } = JSON.parse(stdout);
    expect(notes[0]).toContain('$1.12 of a cap of $1.00');
    const [{ prompt, argv, cwd }] = box.callsOf('claude');
    expect(prompt).toMatch(/Draft for orders only.*neighbours.*- schema.*- web/s);
    expect([argv.slice(0, 3), cwd]).toEqual([['-p', '--tools', 'Read,Grep,Glob'], box.root]);
    expect(JSON.parse(box.read(proposal.file))).toMatchObject({
      kind: 'pack',
      cost: { usd: 1.12, reads: { 'orders/README.md': 1 } },
      proposal: { repo: 'orders' },
    });

    await expect(box.apply(proposal.name)).rejects.toThrow('needs a pack');
    const preview = await box.apply(proposal.name, { into: 'orders' });
    expect([box.exists(`${PACK}/rules`), await callIn(box, listConsultations)]).toEqual([false, []]);
    await expect(box.apply(proposal.name, { into: 'orders', yes: true }, { role: 'lead' })).rejects.toThrow(
      'Only an admin',
    );
    await expect(box.apply(proposal.name, { into: 'orders', yes: true, effect: 'other' })).rejects.toThrow(
      'another effect',
    );
    const applied = await box.apply(proposal.name, { into: 'orders', yes: true, effect: preview.effect });
    expect(applied.skipped).toMatchObject([{ id: 'toggle:1' }]);
    expect(box.read(`${PACK}/config/gates.yaml`)).toMatch(/^# Ours\..*tsc/s);
    expect(box.exists(`${PACK}/config/toggles.yaml`)).toBe(false);
    expect(await callIn(box, listConsultations)).toMatchObject([{ question: 'Why two queues?', status: 'open' }]);
    const { files } = await callIn(box, mountTask, { repos: ['orders'] });
    expect(files.map(({ path }) => path.split('/').at(-1))).toEqual([
      'deck-dates.md',
      'deck-escape.md',
      'deck-money.md',
    ]);
    expect((await box.apply(proposal.name, { into: 'orders', yes: true })).diff).toBe('');
    expect(await callIn(box, listConsultations)).toHaveLength(1);
  });

  test('an exhausted budget or a malformed reply leaves no draft, and a declared read-only mode is refused', async () => {
    const spent = { does: { error: 'Reached it', subtype: 'error_max_budget_usd', usd: 1.7 } };
    const box = drafting({ claude: [spent, { edges: 'many' }] }, [
      { name: 'cat', adapter: 'command', command: 'cat' },
      { name: 'claude', adapter: 'claude' },
    ]);
    await expect(box.draft({ kind: 'impacts' }, { executor: 'cat' })).rejects.toThrow('only declares');
    await expect(box.draft({ kind: 'impacts' }, { yes: false })).rejects.toThrow('needs a confirmation');
    await expect(box.draft({ kind: 'impacts' })).rejects.toMatchObject({
      message: expect.stringContaining('$1.70'),
      next: expect.stringContaining('--repos'),
    });
    await expect(box.draft({ kind: 'impacts' })).rejects.toThrow('wrong at "edges"');
    expect(box.exists('.deck/proposals')).toBe(false);
  });

  test('lessons send what was said and no tool output; a toggle is printed and never applied', async () => {
    const lessons = ['rule', 'toggle'].map((kind) => ({ kind, name: `Cents ${kind}`, text: 'Use cents.', ...sure }));
    const box = drafting({ claude: [{ lessons }, { id: 'lock_tables', values: ['a', 'b'] }] });
    await expect(box.draft({ kind: 'lessons' })).rejects.toThrow('no transcript');
    const turns = [`No, use cents. ghp_${'a1'.repeat(18)}`, [{ type: 'tool_result', content: 'FILE TEXT' }]];
    box.write({
      [`../home/.claude/projects/${box.root.replace(/[^a-z0-9]/gi, '-')}/s1.jsonl`]: turns
        .map((content) => JSON.stringify({ type: 'user', cwd: box.root, message: { content } }))
        .join('\n'),
    });
    const { proposal } = await box.draft({ kind: 'lessons' });
    expect(box.callsOf('claude')[0].prompt).toContain('user: No, use cents. ***\n```');
    expect(await box.apply(proposal.name, { into: 'orders', yes: true })).toMatchObject({
      applied: ['rule:1', 'question:1'],
    });
    const entry = (await box.draft({ kind: 'toggle', decision: 'Lock tables?' })).proposal;
    expect(entry.yaml).toContain('id: lock_tables');
    await expect(box.apply(entry.name, { yes: true })).rejects.toThrow('writes no toggle');
  });
});

describe('applying', () => {
  test('edges: the floor, a pair drafted both ways, and no cycle', async () => {
    const box = drafting({});
    const before = box.read(DESCRIPTOR);
    await expect(
      box.apply(box.kept('impacts', { edges: [edge('docs', 'schema'), edge('web', 'docs')] }), { yes: true }),
    ).rejects.toThrow('cycle');
    await expect(
      box.apply(box.kept('impacts', { edges: [edge('schema', 'orders'), edge('orders', 'schema')] })),
    ).rejects.toThrow('both ordered and coupled');
    const file = box.kept('impacts', {
      edges: [edge('docs', 'web'), edge('web', 'docs'), edge('schema', 'docs', 'low'), edge('schema', 'orders')],
    });
    expect((await box.apply(file)).diff).toContain('couples');
    expect(box.read(DESCRIPTOR)).toBe(before);
    expect(await box.apply(file, { yes: true })).toMatchObject({
      applied: ['coupling:1'],
      skipped: [{ why: 'it is declared already' }, { why: 'its confidence is low' }],
    });
  });

  test.each([
    [{ toggles: [{ ...toggle, values: ['never'] }] }, 'fewer than two'],
    [{ toggles: [{ ...toggle, defends: { never: 'Safe' } }] }, 'does not defend'],
    [{ unsure: ['No idea about table locks'] }, 'also a question'],
  ])('a toggle that the draft cannot explain refuses all of it: %#', async (more, message) => {
    const box = shop({
      git: false,
      files: { '.deck/proposals/p.json': JSON.stringify({ kind: 'pack', at: '', proposal: { ...DRAFT, ...more } }) },
    });
    await expect(callIn(box, applyProposal, { file: 'p', into: 'all/default', yes: true })).rejects.toThrow(message);
  });
});

describe('from history', () => {
  test('repositories that keep changing under the same ids, with no path between them', async () => {
    const box = drafting({});
    for (const day of [1, 2, 3]) {
      for (const [hour, repo] of ['web', 'docs'].entries()) {
        box.vars.GIT_AUTHOR_DATE = `2026-01-0${day}T0${hour}:00:00Z`;
        box.change(repo, `Change it\n\nRefs: SHOP-${day}`);
      }
      for (const repo of ['schema', 'orders']) box.change(repo, `PAY-${day} Linked already`);
      for (const repo of ['schema', 'docs']) box.change(repo, `Use UTF-8, see #${day}`);
    }
    const { items, name } = await callIn(box, proposeFromHistory);
    expect(items).toMatchObject([{ title: 'web impacts docs', confidence: 'medium' }]);
    expect(items[0].evidence).toContain(box.git('web', 'rev-parse', '--short=7', 'HEAD'));
    await box.apply(name, { yes: true });
    expect([(await callIn(box, proposeFromHistory)).items, box.called()]).toEqual([[], []]);
  });

  test('in a monorepo, the same commits', async () => {
    const box = shop({
      git: false,
      files: Object.fromEntries(['schema', 'orders', 'web', 'docs'].map((dir) => [`${dir}/a`, ''])),
    });
    box.initRepos('.');
    for (const turn of ['1', '2']) box.commit('.', 'Both', { 'docs/a': turn, 'orders/a': turn, 'lock.json': turn });
    expect((await callIn(box, proposeFromHistory)).items).toMatchObject([{ title: 'docs and orders are coupled' }]);
  });
});
