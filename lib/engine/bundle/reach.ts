import type { Commit } from '@/lib/engine/checkout/report';
import type { Run } from '@/lib/engine/evidence/records';
import type { Graph } from '@/lib/engine/graph/graph';
import { orderedReach } from '@/lib/engine/graph/order';
import { unique } from '@/lib/system/words';
import type { TaskRecords } from './facts';

/** The task when neither --task nor a session gives one. Every terminal shares it. */
export const NO_SESSION = 'default';

/** What a task names or changed, and all that this reaches. */
export interface TaskReach {
  named: string[];
  /** The units with commits of the task. */
  touched: string[];
  /** `exact`: commits name the task. `window`: they are taken by their time. */
  basis: 'exact' | 'window' | null;
  commitsIn(unit: string): Commit[];
  /** In order. */
  reached: string[];
  cycles: string[][];
  /** Nothing is named or changed, so what the runs covered stands in. */
  assumed: boolean;
}

export function reachOfTask(graph: Graph, { runs, reports, board, mounts = [] }: TaskRecords): TaskReach {
  const known = (names: string[]): string[] => unique(names).filter((name) => graph.has(name));
  const given = [...mounts.flatMap(({ named }) => named), ...runs.flatMap(({ named_repos }) => named_repos)];
  const named = known(board?.task?.repos.length ? board.task.repos : given);
  // One commit that names the task, anywhere, and no commit is taken by its time.
  const isExact = graph.names.some((name) => reports.get(name)?.commits.length);
  const windowed = new Set(named.length > 0 ? graph.reach(named) : graph.names);
  const commitsIn = (unit: string): Commit[] =>
    (isExact ? reports.get(unit)?.commits : windowed.has(unit) ? reports.get(unit)?.window : []) ?? [];
  const touched = graph.names.filter((name) => commitsIn(name).length > 0);
  const assumed = named.length + touched.length === 0;
  const covered = (some: readonly Run[]): string[] => known(some.flatMap(({ covered_repos }) => covered_repos));
  // Any commit may say "default" by chance, so such commits must not narrow what the last run set out to check.
  const unnamed = runs.slice(-1).filter(({ task }) => task === NO_SESSION && isExact);
  const start = assumed ? covered(runs) : [...named, ...touched, ...covered(unnamed)];
  const { order, cycles } = orderedReach(graph, start);
  const basis = isExact ? 'exact' : touched.length > 0 ? 'window' : null;
  return {
    named,
    touched: order.filter((name) => touched.includes(name)),
    basis,
    commitsIn,
    reached: order,
    cycles,
    assumed,
  };
}
