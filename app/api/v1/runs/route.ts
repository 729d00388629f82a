import { listRuns } from '@/lib/operations/runs/list';
import { recordRun } from '@/lib/operations/runs/record';
import { byCursor } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listRuns, {
    paging: byCursor(),
    query: ['task', 'repo', 'before', 'limit'],
  }),
  POST: endpoint(recordRun, {
    about:
      'In one call or in several: the start first, the end last. A result counts only with the snapshot of its inputs.',
    body: ['id', 'start', 'snapshots', 'results', 'running', 'end'],
  }),
});
