import { reportSchema } from '@/lib/engine/change/report';
import { Planner } from '@/lib/engine/gates/plan';
import { orderedReach } from '@/lib/engine/graph/order';
import { snapshotId } from '@/lib/engine/runs/input-watch';
import { runStartSchema } from '@/lib/engine/runs/records';
import { Toggles, toggleContextOf, togglesInForce } from '@/lib/engine/toggles/resolve';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { digest } from '@/lib/system/names';

const LEVELS = { level: 'build', repo_levels: null };

/** Makes the rows that `gate run` would, from the engine's own plans. */
export function runMaker(knowledge, random) {
  const { workspace, graph } = knowledge;
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
  const planner = new Planner(knowledge, toggles, new UnitLocator(workspace));
  const plans = new Map();
  const common = { pid: 1, session: 'default', mode: 'full', ...LEVELS, why: null, ladder: planner.ladder };
  const unscoped = { scope: null, scope_repos: null, registry_repos: [], named_repos: [], collection_commit: null };

  function planOf(repo) {
    if (!plans.has(repo)) {
      const covered = orderedReach(graph, [repo]).order;
      const plan = {
        covered_repos: covered,
        gates: planner.plan(covered, LEVELS),
        toggles: togglesInForce(toggles, covered),
      };
      const blank = { id: 'run', task: '', machine: '', started: new Date().toISOString(), commits: [] };
      plans.set(repo, {
        ...runStartSchema.parse({ ...common, ...unscoped, ...blank, ...plan }),
        registry_repos: graph.names,
      });
    }
    return plans.get(repo);
  }

  function reportsOf(task, at) {
    return graph.upstream(planOf(task.repo).covered_repos).map((repo) => {
      const isOwn = repo === task.repo;
      const head = digest(isOwn ? task.id : repo)
        .padEnd(40, '0')
        .slice(0, 40);
      const commit = { sha: head, short: head.slice(0, 7), author: task.person, at, change: null };
      const commits = [
        { ...commit, subject: `${task.id} ${task.title}`, files: ['src/index.ts'], added: 40, removed: 12 },
      ];
      return reportSchema.parse({
        ...{ repo, at, machine: machineOf(task), fingerprint: digest(head), error: null, worktree: null, head },
        ...{
          branch: isOwn ? task.id : 'main',
          shallow: false,
          commits: isOwn ? commits : [],
          since: null,
          changed: isOwn ? 'own' : null,
        },
        ...{ capped: false, dirty: 0, dirty_paths: [], unpushed: 0, newer_head: null, scanned: '' },
      });
    });
  }

  function runOf(task, reports, started, fails) {
    const plan = planOf(task.repo);
    const id = `${started.replace(/[-:]|\..*/g, '').replace('T', '-')}-${digest(task.id + started).slice(0, 8)}`;
    const snapshot = Object.fromEntries(reports.map(({ repo, fingerprint }) => [repo, fingerprint]));
    const commits = reports
      .filter(({ repo }) => plan.covered_repos.includes(repo))
      .map(({ repo, branch, head }) => ({ repo, branch, head, dirty: 0, worktree: null }));
    const shared = { next: null, logged: false, snapshot: snapshotId(snapshot), changed: [], finished: started };
    const results = plan.gates.flatMap(({ id: gate, checks }) =>
      checks.map(({ key, repo, definition }) => ({
        ...{ check: key, gate, repo, definition, seconds: Math.round(random() * 300) / 10, ...shared },
        ...(fails && gate === 'unit' && repo === task.repo
          ? { status: 'failed', reason: 'it exited with 1', exit: 1, tail: 'FAIL totals: expected 30, got 29' }
          : { status: 'passed', reason: null, exit: 0, tail: '' }),
        measured: gate === 'unit' ? [coverageOf(repo, 78 + Math.round(random() * 40) / 10)] : [],
      })),
    );
    const end = { outcome: fails ? 'failed' : 'passed', finished: started };
    return {
      start: { ...plan, id, task: task.id, started, machine: machineOf(task), commits },
      snapshot,
      results,
      end,
    };
  }
  return { reportsOf, runOf };
}

export const machineOf = ({ person }) => `laptop-${person.toLowerCase()}`;

const coverageOf = (repo, value) => ({
  ...{ gate: 'unit', metric: 'coverage', key: 'unit.coverage', title: 'coverage' },
  ...{ repo, value, reason: null, unit: '%', better: 'higher' },
});
