import type { ReactNode } from 'react';
import { BundleSections, BundleTitle } from '@/components/bundles/sections';
import { VerdictCard } from '@/components/bundles/verdict';
import { Outside } from '@/components/ui/link';
import { Logo } from '@/components/ui/logo';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { PrintButton } from '@/components/ui/print-button';
import { Time } from '@/components/ui/time';
import { exactTime } from '@/components/ui/time-words';
import type { openShare } from '@/lib/operations/bundles/shares';
import type { OutputOf } from '@/lib/operations/operation';

/** A bundle for a reader who has no account. */
export function SharedBundle({ task, shared_by, expires_at, bundle }: OutputOf<typeof openShare>): ReactNode {
  return (
    <Outside>
      <header className="border-b bg-canvas print:hidden">
        <div className="mx-auto flex max-w-6xl items-center gap-2.5 px-4 py-2.5 sm:px-8">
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
        <Page>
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
            <>
              <VerdictCard bundle={bundle} mayWaive={false} />
              <BundleSections bundle={bundle} />
            </>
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
