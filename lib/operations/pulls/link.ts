import { publishBundle } from '@/lib/operations/bundles/revisions';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { linkTo } from '@/lib/operations/team/link';

/**
 * Publishes the bundle, so that a verdict's link always shows what it was about. A brief word, as at the start of a
 * job, links to the live page. Null where no server could show either.
 */
export async function linkToBundle(
  context: Context,
  task: string,
  { briefly }: { briefly: boolean },
): Promise<string | null> {
  const page = briefly ? `/bundles/${encodeURIComponent(task)}` : (await call(publishBundle, context, { task })).path;
  return linkTo(context, page);
}
