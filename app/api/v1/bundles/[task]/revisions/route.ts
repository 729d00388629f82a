import { listRevisions, publishBundle } from '@/lib/operations/bundles/revisions';
import { bySlice } from '@/lib/server/api/paging';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(listRevisions, { paging: bySlice('revisions') }),
  POST: endpoint(publishBundle, { about: 'As `deck bundle --publish`, from the stored reports.' }),
});
