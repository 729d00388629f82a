import type { Report } from '@/lib/engine/change/report';
import type { Graph } from '@/lib/engine/graph/graph';
import { orderUnits } from '@/lib/engine/graph/order';
import { unique } from '@/lib/system/words';

/** What a task names or changed, and all that this reaches. */
export interface TaskReach {
  named: string[];
  /** The units in which its commits make a difference, in order. */
  touched: string[];
  /** The units whose uncommitted files are part of its head. */
  dirty: string[];
  /** The units whose own files it changed, committed or not. */
  changed: ReadonlySet<string>;
  /** In order, with the coupled ones. */
  reached: string[];
  /** Those that are there only because they are coupled to another. */
  coupled: string[];
  cycles: string[][];
  /** Nothing is named or changed, so what the runs covered stands in. */
  assumed: boolean;
}

export interface ReachRequest {
  named: readonly string[];
  reports: ReadonlyMap<string, Report>;
  /** What the task's runs covered. */
  covered: readonly string[];
}

export function reachOf(graph: Graph, { reports, covered, ...given }: ReachRequest): TaskReach {
  const known = (names: readonly string[]): string[] => unique(names).filter((name) => graph.has(name));
  const where = (test: (report: Report) => unknown): string[] =>
    known([...reports.values()].filter(test).map(({ repo }) => repo));
  const named = known(given.named);
  const touched = where(({ changed }) => changed);
  const hasWork = ({ dirty, copy }: Report): boolean => dirty > 0 && copy?.state !== 'elsewhere';
  const start = unique([...named, ...touched, ...where((report) => report.own_branch && hasWork(report))]);
  const assumed = start.length === 0;
  const isOwn = new Set(assumed ? covered : start);
  const dirty = where((report) => isOwn.has(report.repo) && hasWork(report));

  const position = new Map(graph.names.map((name, index) => [name, index]));
  const first = [
    ...named,
    ...(assumed ? known(covered) : start).toSorted((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0)),
  ];
  const reach = graph.reach(first);
  const coupled = graph.coupledTo(reach);
  const { order, cycles } = orderUnits(graph, [...reach, ...coupled]);
  const isChanged = ({ repo, changed, dirty_paths }: Report): boolean =>
    changed === 'own' || (dirty.includes(repo) && dirty_paths.some((file) => !file.startsWith('../')));
  const isTouched = new Set(touched);
  return {
    ...{ named, dirty, coupled, cycles, assumed, reached: order },
    touched: order.filter((name) => isTouched.has(name)),
    changed: new Set(where(isChanged)),
  };
}
