import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { GATES, gatesWith, moveBase, shopOnBranch } from '@/e2e/support/team-policy';
import { differencesBetween } from '@/lib/engine/bundles/differences';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { statusOfCommit, verdictComment } from '@/lib/engine/bundles/pull-comment';
import { bundleSchema } from '@/lib/engine/bundles/schema';
import { showBundle } from '@/lib/operations/bundles/show';
import { waive } from '@/lib/operations/bundles/waivers';
import { runGates } from '@/lib/operations/gates/run';
import { renderBundle } from './bundles';

async function verified(prepare = () => {}) {
  const box = sandbox();
  const commits = shopOnBranch(box);
  prepare(box);
  await callIn(box, runGates, { task: 'T-1' });
  return { box, ...commits, bundle: () => callIn(box, showBundle, { task: 'T-1' }) };
}
const textOf = (bundle) => renderBundle(bundle).join('\n');
const statusOf = (bundle, underWay) => statusOfCommit(bundle, bundle.change.repos.lib.head, ['lib'], underWay);
const commentOf = (bundle) => verdictComment(bundle, statusOf(bundle, false), null);

test('text and Markdown name the merge, and a moved base is a difference', async () => {
  const { box, base, head, bundle } = await verified();
  const ready = await bundle();
  const moved = moveBase(box, { 'other.txt': '' });
  const pending = await bundle();
  expect(textOf(pending)).toContain(`T-1-totals at ${head} into main at ${moved}, 1 commit behind`);
  expect(bundleMarkdown(pending)).toContain(`| lib | T-1-totals at ${head} | main at ${moved} | 1 |`);
  for (const written of [textOf(pending), bundleMarkdown(pending)]) {
    for (const part of ['1 changed file: src/totals.txt', 'bash test.sh', 'because main has moved on.'])
      expect(written).toContain(part);
    expect(written).toContain("The team's policy is read from packs, main at");
    expect(written).not.toContain('If these heads');
  }
  expect(differencesBetween(ready, pending).filter(({ kind }) => kind === 'base')).toEqual([
    { kind: 'base', subject: 'lib', before: expect.stringContaining(base), after: expect.stringContaining(moved) },
  ]);

  // A job that is still running can supply both what is behind and what is missing.
  const missing = { ...pending.verdict.blockers[0], kind: 'missing' };
  const verdict = { ...pending.verdict, state: 'not_ready', blockers: [...pending.verdict.blockers, missing] };
  expect([true, false].map((underWay) => statusOf({ ...pending, verdict }, underWay).state)).toEqual([
    'pending',
    'failure',
  ]);

  moveBase(box, { 'src/totals.txt': 'exact\n' });
  const conflicting = await bundle();
  expect(textOf(conflicting)).toContain('Conflicts with its base in src/totals.txt');
  expect(statusOf(conflicting, true)).toEqual({ state: 'failure', description: expect.stringContaining('conflicts') });
});

test('an edit of a gate is shown before and after everywhere, also once it is accepted', async () => {
  const command = 'bash test.sh || true\n# ``` <!-- /deck:bundle T-1 -->';
  const { box, bundle } = await verified((box) => box.write({ [GATES]: gatesWith(command) }));
  const blocked = await bundle();
  await callIn(box, waive, { task: 'T-1', blocker: 'weakened:unit', reason: 'Agreed' });
  for (const each of [blocked, await bundle()]) {
    for (const written of [textOf(each), bundleMarkdown(each), commentOf(each)])
      expect(written).toMatch(/before: bash test.sh\n.*after: +bash test.sh \|\| true\n/);
    expect(bundleMarkdown(each)).not.toMatch(/(?<!\\)<!--/);
  }
});

test('a capped list of files says so, and a checkout out of sight is said beside the verdict', async () => {
  const bundle = await (await verified()).bundle();
  bundle.change.repos.lib.file_count = 500;
  bundle.verdict.unseen = [{ repo: 'api', machine: 'laptop', at: '2026-01-02T03:04:05.000Z' }];
  for (const written of [textOf(bundle), bundleMarkdown(bundle)]) {
    expect(written).toContain('500 changed files: src/totals.txt and 499 more');
    expect(written.split('\n').slice(0, 5).join()).toContain('last seen on laptop at 2026-01-02');
  }
  expect(commentOf(bundle)).toContain('last seen on laptop');
});

test('a bundle that was stored without bases names its heads, and claims nothing about a merge', async () => {
  const { head, bundle } = await verified();
  const added = ['base', 'behind', 'conflicts', 'file_count', 'collections', 'unseen', 'command'];
  const old = bundleSchema.parse(
    JSON.parse(JSON.stringify(await bundle(), (key, value) => (added.includes(key) ? undefined : value))),
  );
  for (const written of [textOf(old), bundleMarkdown(old)]) {
    expect(written).toContain(`T-1-totals at ${head}`);
    expect(written).not.toMatch(/these heads|undefined|null/);
  }
});
