import { orderUnits } from '@/lib/engine/graph/order';
import { danglingEdges, requireOrder } from '@/lib/engine/graph/problems';
import type { Knowledge } from '@/lib/engine/knowledge';
import { defaultRepos, requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { withUnitsBetween } from './schedule';

/** The repositories that gates cover, in order: the reach of the given ones and what is coupled to that, else the scope's or all. */
export function coverOf({ workspace, graph }: Knowledge, start: readonly string[]): string[] {
  requireDescriptor(workspace);
  for (const name of start) requireRepo(workspace, name);
  const reach = graph.reach(start);
  const repos = start.length > 0 ? [...reach, ...graph.coupledTo(reach)] : defaultRepos(workspace);
  const [dangling] = danglingEdges(workspace, repos, 'impacts');
  if (dangling) throw new DeckError('invalid_file', dangling.message, dangling.next, dangling.source);
  requireOrder(workspace, orderUnits(graph, withUnitsBetween(graph, repos)));
  return orderUnits(graph, repos).order;
}
