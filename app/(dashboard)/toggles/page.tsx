import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { FILTERS, type Filter, groupsOf, rowsOf } from '@/components/toggles/choice-list';
import { ContextForm } from '@/components/toggles/context-form';
import { Matrix, Pending, ToggleList } from '@/components/toggles/list';
import { LoadFailurePage, SavedNotice } from '@/components/toggles/notices';
import { contextInputOf, viewOf } from '@/components/toggles/view';
import { EmptyState } from '@/components/ui/empty-state';
import { Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { Tabs } from '@/components/ui/tabs';
import { pendingToggles } from '@/lib/operations/toggles/ask-plan';
import { listChoices } from '@/lib/operations/toggles/choices';
import { checkToggles, listToggles } from '@/lib/operations/toggles/list';
import { load } from '@/lib/server/page';
import { allValues, hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Toggles' };

const FILTER_NAMES = Object.keys(FILTERS) as Filter[];

export default async function TogglesPage({ searchParams }: PageProps<'/toggles'>): Promise<ReactNode> {
  const params = await searchParams;
  const view = viewOf(params);
  const [listing, list, pending, validation] = await Promise.all([
    load(listToggles, contextInputOf(view)),
    load(listChoices, contextInputOf(view)),
    load(pendingToggles, contextInputOf(view)),
    load(checkToggles, {}),
  ]);
  if (!listing.ok) return <LoadFailurePage title="Toggles" error={listing.error} view={view} />;
  if (!list.ok) return <LoadFailurePage title="Toggles" error={list.error} view={view} />;
  if (!pending.ok) return <LoadFailurePage title="Toggles" error={pending.error} view={view} />;

  const filter = FILTER_NAMES.find((name) => name === oneValue(params.show)) ?? 'all';
  const keep = {
    show: filter === 'all' ? undefined : filter,
    as: oneValue(params.as) === 'matrix' ? 'matrix' : undefined,
  };
  const href = (query: object): string => hrefs.toggles({ ...view, ...keep, ...query });
  const { questions } = pending.value;
  const { profile } = listing.value;
  const rows = rowsOf(listing.value, list.value, questions);
  const groups = groupsOf(listing.value, rows.filter(FILTERS[filter].keeps));
  const filters = FILTER_NAMES.map((name) => ({
    label: (
      <span>
        {FILTERS[name].label}
        {name === 'changed' && <span className="max-sm:sr-only"> from default</span>}
      </span>
    ),
    href: href({ show: name === 'all' ? undefined : name }),
    current: name === filter,
    count: rows.filter(FILTERS[name].keeps).length,
  }));
  const layouts = [
    { label: 'List', href: href({ as: undefined }), current: !keep.as },
    { label: 'By repository', href: href({ as: 'matrix' }), current: Boolean(keep.as) },
  ];
  return (
    <Page>
      <PageHeader
        title="Toggles"
        description={
          <>
            What was decided, at which layer, and why.{' '}
            {view.profile ? 'You are trying the profile' : 'The active profile is'}{' '}
            <TextLink href={hrefs.toggle('profile', view)}>{profile}</TextLink>.
          </>
        }
      />
      <SavedNotice numbers={allValues(params.saved)} list={list.value} />
      {validation.ok && <Problems problems={[...validation.value.errors, ...validation.value.warnings]} />}
      <div className="flex flex-col gap-3">
        <ContextForm path={hrefs.toggles()} view={view} list={list.value} keep={keep} />
        <div className="flex flex-wrap justify-between gap-2">
          <Tabs label="Filter" tabs={filters} />
          <Tabs label="Layout" tabs={layouts} />
        </div>
      </div>
      {filter === 'pending' && !keep.as ? (
        <Pending key={JSON.stringify(params)} rows={rows} questions={questions} list={list.value} view={view} />
      ) : groups.length === 0 ? (
        <EmptyState icon={SlidersHorizontal} title={EMPTY[filter]}>
          <TextLink href={href({ show: undefined })}>Open a toggle</TextLink> to record a value with its reason.
        </EmptyState>
      ) : keep.as ? (
        <Matrix groups={groups} view={view} page={pageNumber(params.page)} hrefOf={(page) => href({ page })} />
      ) : (
        <ToggleList groups={groups} view={view} />
      )}
    </Page>
  );
}

const EMPTY: Record<Filter, string> = {
  all: 'The catalog has no toggle',
  changed: 'Every toggle is at its default',
  pending: 'Nothing is pending here',
  unexplained: 'No choice here lacks a reason',
};
