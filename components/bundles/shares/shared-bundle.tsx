import type { ReactNode } from 'react';
import { type Reading, tabOf } from '@/components/bundles/reading';
import { BundleTitle } from '@/components/bundles/title';
import { BundleView } from '@/components/bundles/view';
import { Outside } from '@/components/ui/link';
import { Logo } from '@/components/ui/logo';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { PrintButton } from '@/components/ui/print-button';
import { Time } from '@/components/ui/time';
import { exactTime } from '@/components/ui/time-words';
import type { openShare } from '@/lib/operations/bundles/shares';
import { openSharedChanges, openSharedPatches } from '@/lib/operations/diffs/share';
import type { OutputOf } from '@/lib/operations/operation';
import { loadByKey } from '@/lib/server/page';
import type { SearchParams } from '@/lib/text/hrefs';

interface SharedBundleProps {
  share: OutputOf<typeof openShare>;
  secret: string;
  query: SearchParams;
}

/** A bundle for a reader who has no account. */
export async function SharedBundle({ share, secret: key, query }: SharedBundleProps): Promise<ReactNode> {
  const { task, shared_by, expires_at, bundle } = share;
  const diff: Reading['diff'] =
    bundle && share.diff
      ? {
          changes: await loadByKey(openSharedChanges, { key }),
          reader: { read: (files) => loadByKey(openSharedPatches, { key, files }), hasWhole: false },
        }
      : null;
  // With no path, its links are the only ones that stay links outside the dashboard.
  const place = { path: '', query: { key } };
  return (
    <Outside>
      <header className="border-b bg-canvas print:hidden">
        <div className="flex items-center gap-2.5 px-4 py-2.5 sm:px-8">
          <Logo />
          <p className="wrap-anywhere min-w-0 text-muted">
            Shared by <span className="font-medium text-ink">{shared_by}</span>, until{' '}
            <time dateTime={expires_at} className="whitespace-nowrap">
              {exactTime(new Date(expires_at))}
            </time>
          </p>
        </div>
      </header>
      <main>
        <Page wide>
          <PageHeader
            title={<BundleTitle id={task} title={bundle?.task.title} />}
            description={
              <>
                Whether this change can merge, as it stood <Time at={Date.now()} />. Reload for the latest.
              </>
            }
            actions={bundle && <PrintButton />}
          />
          {bundle ? (
            <BundleView
              reading={{ bundle, place, query: { ...query, since: undefined }, tab: tabOf(query), diff, revisions: [] }}
            />
          ) : (
            <Notice tone="warn" title="The verdict is unknown">
              The server cannot work this bundle out at the moment. Try again later, or tell {shared_by}.
            </Notice>
          )}
        </Page>
      </main>
    </Outside>
  );
}
