import { Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { ShareList } from '@/components/bundles/shares/share-list';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { More, Section } from '@/components/ui/section';
import { listShares } from '@/lib/operations/bundles/shares';
import { load } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

export const metadata = { title: 'Share links' };

export default async function SharesPage(): Promise<ReactNode> {
  const listed = await load(listShares, {});
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const ended = listed.value.shares.filter(({ status }) => status === 'expired' || status === 'revoked');
  const open = listed.value.shares.filter((share) => !ended.includes(share));
  return (
    <Section title="Share links" count={open.length} description="Each opens one bundle without sign-in.">
      {open.length > 0 ? (
        <ShareList shares={open} />
      ) : (
        <EmptyState
          icon={Link2}
          title="No bundle is shared"
          action={<ButtonLink href={hrefs.bundles()}>Go to the bundles</ButtonLink>}
        >
          To show a bundle to somebody who has no account, press Share on its page.
        </EmptyState>
      )}
      {ended.length > 0 && (
        <More label={`${plural(ended.length, 'link')} expired or revoked`}>
          <ShareList shares={ended} />
        </More>
      )}
    </Section>
  );
}
