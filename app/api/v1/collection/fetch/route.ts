import { fetchCollection } from '@/lib/operations/hosting/collection/fetch';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  POST: endpoint(fetchCollection, {
    about: "As `deck collection fetch`. The collection's own pipeline can call it after each push.",
  }),
});
