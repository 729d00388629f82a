import { BookCheck, Fence, Layers, MessageCircleQuestionMark, Signpost, Stamp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { InboxItem } from '@/lib/engine/consultations/inbox';
import { hrefs } from '@/lib/text/hrefs';
import { excerpt, StateMark } from './parts';

const ICONS = {
  round: Layers,
  question: MessageCircleQuestionMark,
  fact: BookCheck,
  constraint: Fence,
  approval: Stamp,
  route: Signpost,
};

export function InboxList({ items }: { items: InboxItem[] }): ReactNode {
  return (
    <Rows>
      {items.map((item) => (
        <InboxRow key={`${item.kind} ${item.id} ${item.stage}`} item={item} />
      ))}
    </Rows>
  );
}

function InboxRow({ item }: { item: InboxItem }): ReactNode {
  const { kind, id, title, note, task, stage, at, entries, views } = item;
  const href = entries.length > 0 ? hrefs.question(id) : hrefs.stages(id, {}, stage ?? undefined);
  const [first] = entries;
  const Icon = ICONS[kind === 'single' ? (first?.kind ?? 'question') : kind];
  const owners = [...new Set(entries.flatMap(({ owner }) => owner ?? []))];
  const detail = note ?? (first?.kind === 'question' && kind === 'single' ? first.answer : null);
  return (
    <li className="relative flex gap-3 px-3.5 py-3 hover:bg-ink/2">
      <Icon size={16} aria-hidden className="mt-0.75 text-faint" />
      <div className="wrap-anywhere flex min-w-0 flex-1 flex-col gap-1">
        <Link href={href} className="font-medium text-base after:absolute after:inset-0">
          {excerpt(title)}
        </Link>
        {detail && <p className="text-muted">{excerpt(detail)}</p>}
        {kind === 'round' && (
          <ul className="mb-1 flex flex-col gap-1 border-l-2 pl-2.5 text-muted">
            {entries.map((entry) => (
              <li key={entry.id}>
                <span className="mr-1.5">{excerpt(entry.question)}</span>{' '}
                {entry.state !== 'open' && <StateMark entry={entry} />}
              </li>
            ))}
          </ul>
        )}
        <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-faint text-xs">
          {kind === 'single' && first && <StateMark entry={first} />}
          {views.includes('blocking') && <Badge tone="bad">blocking</Badge>}
          {task && <span className="font-medium text-muted">{task}</span>}
          {kind === 'round' && (
            <span>{`${entries.filter(({ state }) => state === 'open').length} of ${entries.length} open`}</span>
          )}
          {owners.length > 0 && <span>for {owners.join(', ')}</span>}
          <Time at={at} />
        </p>
      </div>
    </li>
  );
}
