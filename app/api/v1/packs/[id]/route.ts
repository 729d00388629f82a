import { showPack } from '@/lib/operations/packs/show';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showPack, {
    about: "One pack's gates, toggles, rules and vendored items, with its review.",
  }),
});
