import { type Area, workspaceOf } from '@/lib/engine/doctor/area';
import { graphProblems } from '@/lib/engine/graph/edges';
import { edgeCount } from '@/lib/engine/graph/neighbourhood';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { plural } from '@/lib/system/words';

export const graph: Area = {
  id: 'graph',
  title: 'Graph',
  check(exam) {
    const workspace = workspaceOf(exam);
    const { graph } = exam.knowledge;
    exam.report('problem', ...graphProblems(workspace, graph));
    exam.report(
      'problem',
      ...exam.knowledge.part(unreadDemands).filter(({ source }) => source?.file === workspace.descriptor.file),
    );
    const couplings = graph.names.flatMap((name) => graph.coupledTo([name])).length / 2;
    return `${plural(edgeCount(graph), 'edge')}, ${plural(couplings, 'coupling')}`;
  },
};
