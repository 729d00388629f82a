import type { WorkspaceReport } from '@/lib/engine/change/report';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Edit, Run } from '@/lib/engine/runs/records';
import { digest } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import { type Acceptances, describeCheck, linkRemovals, type Weakening } from './edits';
import { applies, demandOf, type GateCheck, NOT_REQUIRED } from './required';

export const AFTER_FAILURE = ', after it failed for this task';

interface CurrentPolicy {
  /** The task's version of each check whose edit waits for a lead. */
  contested: ReadonlyMap<string, GateCheck | undefined>;
  /** The checks that are required today under a run's scope, which brings gates of its own. */
  requiredUnder(scope: string | null): ReadonlyMap<string, GateCheck>;
  reached: ReadonlySet<string>;
  graph: Graph;
  scripts: WorkspaceReport['scripts'];
  accepted: Acceptances;
}

/** Required checks that failed for the task, and were removed or redefined before they had passed. One for each gate. */
export function changedAfterFailure(runs: readonly Run[], current: CurrentPolicy): Weakening[] {
  const attempts = runs
    .flatMap((run) => run.results.map((result) => ({ run, result })))
    .sort((a, b) => a.result.seq - b.result.seq);
  const unmended = new Map<string, (typeof attempts)[number]>();
  for (const attempt of attempts) {
    const { run, result } = attempt;
    const key = JSON.stringify([result.check, run.required?.[result.check], result.scripts]);
    if (result.status === 'passed') unmended.delete(key);
    else if (result.status === 'failed' && run.required?.[result.check]) unmended.set(key, attempt);
  }

  const changed = [...unmended.values()].flatMap(({ run, result }) => {
    const { check, repo, scripts = {} } = result;
    const now = (current.contested.has(check) ? current.contested : current.requiredUnder(run.scope)).get(check);
    const edited = Object.keys(scripts).filter((file) => (current.scripts[file] ?? scripts[file]) !== scripts[file]);
    const [before, after] = [run.required?.[check] ?? '', demandOf(now)];
    if (before === after && edited.length === 0) return [];
    const command = run.gates.flatMap(({ checks }) => checks).find(({ key }) => key === check)?.command ?? '';
    const about = { run, result, command, now, edited };
    if (repo !== null && !current.reached.has(repo)) {
      const link = lostLink(run, repo, current);
      const removals = link ? linkRemovals(...link) : [];
      const edit = removals.find((each) => current.accepted.of(each)) ?? removals[0];
      return edit ? [{ ...about, edit }] : [];
    }
    const withScripts = (state: string, ids: Record<string, string>): string =>
      before === after ? digest(state + edited.map((file) => ids[file])) : state;
    const edit: Edit = {
      subject: check,
      before: withScripts(before, scripts),
      after: withScripts(after, current.scripts),
    };
    return [{ ...about, edit }];
  });

  return unique(changed.map(({ result }) => result.gate)).flatMap((gate) => {
    const own = changed.filter(({ result }) => result.gate === gate);
    const last = own.at(-1);
    if (!last) return [];
    const { now, edited, edit, command } = last;
    const repos = unique(own.flatMap(({ result }) => result.repo ?? []));
    const where = `the gate ${gate}${repos.length > 0 ? ` in ${listOf(repos)}` : ''}`;
    const isScript = applies(now) && now.check.command === command;
    const script = edited.length > 0 ? listOf(edited) : 'a script or a setting of it';
    return [
      {
        ...{
          name: gate,
          unit: null,

          source: now?.gate.source,
          edits: own.map((each) => each.edit),
        },
        what: `${edit.after === NOT_REQUIRED ? 'takes away' : 'redefines'} ${where}${AFTER_FAILURE}`,
        before: command,
        after: applies(now) ? `${describeCheck(now)}${isScript ? `\n(${script} has changed)` : ''}` : 'nothing',
      },
    ];
  });
}

/** The edge or coupling by which the task's reach led to a unit in an earlier run, and no longer does. */
function lostLink(
  { reached_from: from = {} }: Run,
  unit: string,
  { reached, graph }: CurrentPolicy,
): [string, string] | null {
  const seen = new Set([unit]);
  for (const to of seen) {
    for (const other of from[to] ?? []) {
      const isKept = [...graph.impacts(other), ...graph.coupledTo([other])].includes(to);
      if (reached.has(other) && !isKept) return [other, to];
      seen.add(other);
    }
  }
  return null;
}
