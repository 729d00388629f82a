import { showBadge } from '@/lib/operations/bundles/badge';
import { badgeImage, SVG } from '@/lib/server/api/badge';
import { endpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showBadge, { reply: badgeImage, produces: SVG }),
});
