import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { collectionNotices } from '@/lib/operations/hosting/collection';
import { load } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

/** Above every page, because any of them may show knowledge that is behind, or lack an edit that was just made. */
export async function CollectionNotices(): Promise<ReactNode> {
  const loaded = await load(collectionNotices, {});
  if (!loaded.ok) return null;
  const { trouble, own } = loaded.value;
  if (!trouble && own.length === 0) return null;
  const page = hrefs.settings('collection');
  return (
    <div className="mx-auto flex max-w-6xl flex-col gap-2 px-4 pt-4 sm:px-8 print:hidden">
      {trouble && (
        <Notice tone="warn" title="This server and the team's collection are out of step">
          {trouble.message} <TextLink href={page}>See the way out</TextLink>
        </Notice>
      )}
      {own.length > 0 && (
        <Notice tone="accent" title="Proposed by you, and not in force until merged">
          {listOf(
            own.map(({ title }) => `“${title}”`),
            3,
          )}
          .{' '}
          <TextLink href={own.length === 1 && own[0]?.pull ? own[0].pull.url : page}>
            {own.length === 1 && own[0]?.pull ? `Open pull request #${own[0].pull.number}` : 'See where they stand'}
          </TextLink>
        </Notice>
      )}
    </div>
  );
}
