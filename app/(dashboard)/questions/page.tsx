import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { InboxList } from '@/components/consultations/inbox';
import { Button, ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { HiddenFields, SearchInput } from '@/components/ui/fields';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Tabs } from '@/components/ui/tabs';
import { INBOX_VIEWS, type InboxView } from '@/lib/engine/consultations/inbox';
import { showInbox } from '@/lib/operations/consultations/inbox';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Questions' };

const PAGE_SIZE = 25;

const VIEWS: Record<InboxView, { label: string; empty: string; holds: string }> = {
  mine: {
    label: 'Mine',
    empty: 'Nothing waits for you',
    holds: 'Questions that you may answer and stages that you may approve come here.',
  },
  blocking: {
    label: 'Blocking',
    empty: 'No question blocks a bundle',
    holds: 'Blocking questions, vetoes and stages without approval come here.',
  },
  veto: {
    label: 'Awaiting veto',
    empty: 'Nothing awaits a veto',
    holds: "An agent's decisions and constraints stay here until their stage is approved.",
  },
  unfolded: {
    label: 'Not folded',
    empty: 'No answer is left to fold',
    holds: 'An answer stays here until it is a rule, a toggle or a gate in a pack.',
  },
  all: {
    label: 'All',
    empty: 'Nothing has been asked',
    holds: 'An agent that meets something undecided asks here, and keeps working.',
  },
};

export default async function QuestionsPage({ searchParams }: PageProps<'/questions'>): Promise<ReactNode> {
  const query = await searchParams;
  const view = INBOX_VIEWS.find((each) => each === oneValue(query.view)) ?? 'mine';
  const [q, page] = [oneValue(query.q)?.trim(), Math.min(pageNumber(query.page), 1e6)];
  const loaded = await load(showInbox, { view, query: q, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE });
  const counts = loaded.ok ? loaded.value.counts : undefined;
  const tabs = INBOX_VIEWS.map((each) => ({
    label: VIEWS[each].label,
    href: hrefs.questions({ view: each, q }),
    current: each === view,
    count: counts?.[each],
  }));
  return (
    <Page>
      <PageHeader title="Questions" description="What agents asked, and what waits for a person." />
      <div className="flex flex-wrap items-center justify-between gap-3 [&>nav]:flex-wrap">
        <Tabs label="Views" tabs={tabs} />
        <form action={hrefs.questions()} className="flex gap-2 max-sm:w-full">
          <HiddenFields values={{ view }} />
          <SearchInput
            key={q}
            label="Search questions and answers"
            name="q"
            defaultValue={q}
            className="flex-1 sm:w-64"
          />
          <Button type="submit">Search</Button>
        </form>
      </div>
      {loaded.ok ? <Problems problems={loaded.value.problems} /> : <ErrorState error={loaded.error} />}
      {loaded.ok && loaded.value.items.length > 0 && <InboxList items={loaded.value.items} />}
      {counts?.[view] === 0 && (
        <EmptyState
          icon={Inbox}
          title={q ? 'Nothing in this view matches' : VIEWS[view].empty}
          command={counts.all === 0 && !q ? 'deck ask new "Keep refunded orders?"' : undefined}
          action={
            counts.all > 0 && <ButtonLink href={hrefs.questions({ view: 'all', q })}>See all {counts.all}</ButtonLink>
          }
        >
          {q ? 'The search looks for whole words, in any case.' : VIEWS[view].holds}
        </EmptyState>
      )}
      {counts && (
        <Pagination
          page={page}
          pageSize={PAGE_SIZE}
          total={counts[view]}
          hrefOf={(to) => hrefs.questions({ view, q, page: to })}
        />
      )}
    </Page>
  );
}
