import { explainToggle } from '@/lib/operations/toggles/explain';
import { setToggle, unsetToggle } from '@/lib/operations/toggles/set';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(explainToggle, {
    about: 'As `deck toggle explain`.',
    query: ['repo', 'task', 'profile'],
  }),
  PUT: endpoint(setToggle, {
    about: 'As `deck toggle set`.',
    body: ['value', 'why', 'at', 'team', 'task', 'seen'],
  }),
  DELETE: endpoint(unsetToggle, {
    about: 'As `deck toggle unset`.',
    query: ['why', 'at', 'team', 'task', 'seen'],
  }),
});
