import type { ReactNode } from 'react';
import { InboxList } from '@/components/consultations/inbox';
import { Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { judgeStage } from '@/lib/operations/consultations/course';
import { showInbox } from '@/lib/operations/consultations/inbox';
import { load, pageContext } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const ITEMS_SHOWN = 5;

export async function Waiting(): Promise<ReactNode> {
  if (!judgeStage.roles.includes((await pageContext()).actor.role)) return null;
  const loaded = await load(showInbox, { view: 'mine', limit: ITEMS_SHOWN });
  // What stops this list also stops the tasks below it, which say so.
  if (!loaded.ok) return null;
  const { items, counts, problems } = loaded.value;
  if (counts.mine + counts.veto + problems.length === 0) return null;
  return (
    <Section
      title="Waiting for you"
      count={counts.mine || undefined}
      actions={<TextLink href={hrefs.questions()}>All questions</TextLink>}
    >
      <Problems problems={problems} />
      {items.length > 0 && <InboxList items={items} />}
      {counts.veto > 0 && (
        <p className="text-muted">
          An agent decided on its own in{' '}
          <TextLink href={hrefs.questions({ view: 'veto' })}>{plural(counts.veto, 'matter')}</TextLink>. That stands
          unless somebody vetoes it.
        </p>
      )}
    </Section>
  );
}
