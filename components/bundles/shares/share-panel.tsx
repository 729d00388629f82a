import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { DEFAULT_SHARE_DAYS, listShares } from '@/lib/operations/bundles/shares';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { ShareForm } from './share-form';
import { ShareList } from './share-list';

/** On a bundle's page: makes a link, and lists those that open it now. */
export async function SharePanel({ task }: { task: string }): Promise<ReactNode> {
  const listed = await load(listShares, { task });
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const active = listed.value.shares.filter(({ status }) => status === 'active');
  return (
    <section
      aria-label="Share"
      className="flex flex-col gap-3 rounded-lg border border-accent/40 bg-surface p-4 shadow-sm print:hidden"
    >
      <div className="flex items-start justify-between gap-3">
        <div>
          <h2 className="font-semibold text-base tracking-tight">Share this bundle</h2>
          <p className="max-w-3xl text-muted">
            Whoever has the link reads this page without signing in, later changes included: its commits, checks and
            questions. It shows no source unless you choose the diff, and opens nothing else.
          </p>
        </div>
        <ButtonLink href={hrefs.bundle(task)} variant="ghost" size="small">
          Close
        </ButtonLink>
      </div>
      <ShareForm task={task} days={DEFAULT_SHARE_DAYS} active={active.map(({ id }) => id)} />
      <ShareList shares={active} />
    </section>
  );
}
