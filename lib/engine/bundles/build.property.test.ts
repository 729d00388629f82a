// @module-tag slow
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { gate, shop } from '@/e2e/support/shop';
import { reportSchema } from '@/lib/engine/change/report';
import { Planner } from '@/lib/engine/gates/plan';
import { Knowledge } from '@/lib/engine/knowledge';
import { snapshotId } from '@/lib/engine/runs/input-watch';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { buildBundle } from './build';

const UNITS = ['schema', 'orders', 'web', 'docs'];
const GATES = ['lint', 'unit', 'all'];
const LEVELS = ['static', 'build', 'deploy'];
const AT = '2026-01-01T00:00:00.000Z';

/** Mostly the present content, so that many histories are READY. */
const content = fc.record(
  Object.fromEntries(UNITS.map((unit) => [unit, fc.nat(15).map((n) => (n === 0 ? 'old' : 'now'))])),
);
const runPlan = fc.record({
  repos: fc.subarray(UNITS, { minLength: 1 }),
  gates: fc.oneof(fc.constant(GATES), fc.subarray(GATES, { minLength: 1 })),
  level: fc.constantFrom(...LEVELS),
  origin: fc.constantFrom('local', 'local', 'ci'),
  content,
  failing: fc.array(fc.nat(30), { maxLength: 2 }),
});
const history = fc.record({
  touched: fc.subarray(UNITS, { minLength: 1 }),
  runs: fc.array(runPlan, { minLength: 1, maxLength: 5 }),
});

/** Real knowledge and planning; the records are made up, since thousands of real runs would take minutes. */
function world() {
  const gates = [
    gate('lint'),
    gate('unit', { from_level: 'build' }),
    { id: 'all', once: 'true', from_level: 'deploy' },
  ];
  const knowledge = new Knowledge(shop({ gates, git: false, choices: { values: { gate_level: 'static' } } }).env());
  const planner = new Planner(
    knowledge,
    new Toggles(knowledge, toggleContextOf(knowledge)),
    new UnitLocator(knowledge.workspace),
  );

  function recordsOf({ touched, runs: plans }) {
    let seq = 0;
    const snapshots = new Map();
    const runs = plans.map((plan, index) => {
      const covered = knowledge.graph.reach(plan.repos);
      const snapshot = Object.fromEntries(knowledge.graph.upstream(covered).map((unit) => [unit, plan.content[unit]]));
      snapshots.set(snapshotId(snapshot), snapshot);
      const levels = { level: plan.level, repo_levels: null };
      const planned = planner.plan(covered, levels).filter(({ id }) => plan.gates.includes(id));
      const results = planned
        .flatMap(({ id, checks }) => checks.filter(({ status }) => status === null).map((check) => ({ id, check })))
        .map(({ id, check }, position) => ({
          ...{
            seq: ++seq,
            check: check.key,
            gate: id,
            repo: check.repo,
            definition: check.definition,
            snapshot: snapshotId(snapshot),
          },
          ...{
            status: plan.failing.includes(position) ? 'failed' : 'passed',
            reason: null,
            changed: [],
            measured: [],
            finished: AT,
          },
        }));
      const start = {
        id: `run-${index}`,
        task: 'T',
        session: 'default',
        scope: null,
        toggles: [],
        gates: [],
        ...levels,
      };
      return {
        ...start,
        origin: plan.origin,
        named_repos: [],
        covered_repos: covered,
        results,
        commits: [],
        end: { outcome: 'passed', finished: AT },
      };
    });
    const report = (repo) =>
      reportSchema.parse({
        ...{
          repo,
          at: AT,
          machine: 'laptop',
          fingerprint: 'now',
          error: null,
          worktree: null,
          branch: 'main',
          head: 'a',
        },
        ...{
          shallow: false,
          commits: [],
          capped: false,
          since: null,
          dirty: 0,
          dirty_paths: [],
          unpushed: null,
          newer_head: null,
        },
        changed: touched.includes(repo) ? 'own' : null,
        scanned: '',
      });
    return { task: 'T', runs, snapshots, reports: new Map(UNITS.map((unit) => [unit, report(unit)])), waivers: [] };
  }
  return { recordsOf, verdictOf: (records) => buildBundle(knowledge, records).verdict };
}

test('removing a passing result never turns NOT READY into READY', () => {
  const { recordsOf, verdictOf } = world();
  const seen = { ready: 0, notReady: 0 };
  fc.assert(
    fc.property(history, (given) => {
      const records = recordsOf(given);
      const { ready } = verdictOf(records);
      seen[ready ? 'ready' : 'notReady']++;
      if (ready) return;
      for (const pass of records.runs.flatMap(({ results }) => results).filter(({ status }) => status === 'passed')) {
        const runs = records.runs.map((run) => ({ ...run, results: run.results.filter((result) => result !== pass) }));
        expect(verdictOf({ ...records, runs }).ready).toBe(false);
      }
    }),
    seeded(120),
  );
  expect(Math.min(seen.ready, seen.notReady)).toBeGreaterThan(20);
});

test('a narrower or lower run never hides a current failure', () => {
  const { recordsOf, verdictOf } = world();
  const failuresIn = ({ blockers }) =>
    blockers.filter(({ kind }) => kind === 'failed').map(({ id }) => id.replace('failed:', ''));
  let untouched = 0;
  fc.assert(
    fc.property(history, runPlan, (given, later) => {
      const before = failuresIn(verdictOf(recordsOf(given)));
      const records = recordsOf({ ...given, runs: [...given.runs, { ...later, failing: [] }] });
      const rerun = new Set(records.runs.at(-1).results.map(({ check }) => check));
      const left = before.filter((check) => !rerun.has(check));
      untouched += left.length;
      expect(failuresIn(verdictOf(records))).toEqual(expect.arrayContaining(left));
    }),
    seeded(400),
  );
  expect(untouched).toBeGreaterThan(30);
});

test('a once gate that passes over fewer units does not clear its failure over more', () => {
  const { recordsOf, verdictOf } = world();
  const run = {
    gates: ['all'],
    level: 'deploy',
    origin: 'local',
    content: Object.fromEntries(UNITS.map((unit) => [unit, 'now'])),
  };
  const runs = [
    { ...run, repos: ['web', 'docs'], failing: [0] },
    { ...run, repos: ['web'], failing: [] },
  ];
  expect(verdictOf(recordsOf({ touched: ['web'], runs })).blockers.map(({ id }) => id)).toContain('failed:all');
});
