import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { showBundle } from '@/lib/operations/bundles/show';
import { endpoint, route } from '@/lib/server/api/route';
import { plainText } from '@/lib/server/api/text';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(showBundle, {
    about: 'As `deck bundle --markdown`, as text.',
    reply: (bundle) => plainText(bundleMarkdown(bundle)),
  }),
});
