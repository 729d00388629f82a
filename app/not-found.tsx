import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Standalone } from '@/components/ui/standalone';
import { hrefs } from '@/lib/text/hrefs';

export const metadata = { title: 'No such page' };

export default function NotFound(): ReactNode {
  return (
    <Standalone title="No such page">
      <EmptyState
        icon={Compass}
        title="Nothing lives at this address"
        action={<ButtonLink href={hrefs.home()}>Go to the overview</ButtonLink>}
      >
        Check the link for a missing or extra character.
      </EmptyState>
    </Standalone>
  );
}
