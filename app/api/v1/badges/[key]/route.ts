import { showLinkedBadge } from '@/lib/operations/bundles/badge';
import { badgeImage, SVG } from '@/lib/server/api/badge';
import { openEndpoint, route } from '@/lib/server/api/route';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: openEndpoint(showLinkedBadge, { reply: badgeImage, produces: SVG }),
});
