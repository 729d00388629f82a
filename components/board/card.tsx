import clsx from 'clsx';
import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import type { Card } from '@/lib/operations/board/cards';
import { hrefs } from '@/lib/text/hrefs';
import type { BoardAddress } from './address';
import { Flags, Holder, MoveButton, PickButton, Reach, ReadinessMark, Seen, Waits } from './parts';

export interface Viewer {
  address: BoardAddress;
  mayWork: boolean;
}

export function TaskCard({ card, address, mayWork }: { card: Card } & Viewer): ReactNode {
  const { id, title, criteria } = card;
  return (
    <article
      aria-label={id}
      className={clsx(
        'flex min-w-0 flex-col rounded-lg border bg-surface shadow-xs',
        address.why.includes(id) && 'border-accent ring-1 ring-accent',
      )}
    >
      <div className="flex flex-1 flex-col gap-1.5 px-3.5 pt-2.5 pb-3">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="wrap-anywhere font-mono text-faint text-xs">{id}</span>
          <Flags task={card} />
          <span className="ml-auto flex">
            <ReadinessMark card={card} />
          </span>
        </div>
        <h3 className="wrap-anywhere line-clamp-3 font-medium text-base leading-snug">
          <Link href={hrefs.task(id)} className="rounded-xs -outline-offset-1 hover:underline">
            {title || id}
          </Link>
        </h3>
        <Reach card={card} />
        <Waits card={card} address={address} />
        <p className="mt-auto flex flex-wrap gap-x-3 text-faint text-xs empty:hidden">
          {criteria.total > 0 && (
            <span className="inline-flex items-center gap-1.5 tabular-nums">
              <ListChecks size={12} aria-hidden /> {criteria.accepted} of {criteria.total} accepted
            </span>
          )}
          <Seen card={card} />
        </p>
      </div>
      <div className="flex min-h-10 items-center gap-1 border-t py-1.5 pr-2 pl-3.5 text-xs">
        <span className="mr-auto flex min-w-0">
          <Holder card={card} />
        </span>
        <PickButton card={card} address={address} />
        {mayWork && <MoveButton card={card} />}
      </div>
    </article>
  );
}
