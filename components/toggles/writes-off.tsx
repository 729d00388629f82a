import clsx from 'clsx';
import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { hrefs } from '@/lib/text/hrefs';

/** Stands where the buttons would be. */
export function WritesOff({ className }: { className?: string }): ReactNode {
  return (
    <p className={clsx('text-muted', className)}>
      deck does not change the board while <TextLink href={hrefs.toggle('tracker_writes')}>tracker_writes</TextLink> is
      off.
    </p>
  );
}
