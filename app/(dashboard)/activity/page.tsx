import type { ReactNode } from 'react';
import { Shortcuts, Trail } from '@/components/activity/views';
import { Page, PageHeader } from '@/components/ui/page';
import { Tabs } from '@/components/ui/tabs';
import { listActivity } from '@/lib/operations/activity/list';
import { listShortcuts } from '@/lib/operations/activity/shortcuts';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Activity' };

export default async function ActivityPage({ searchParams }: PageProps<'/activity'>): Promise<ReactNode> {
  const query = await searchParams;
  const [person, task, kind, before] = ['person', 'task', 'kind', 'before'].map(
    (name) => oneValue(query[name])?.trim() || undefined,
  );
  const filter = { person, task, kind };
  const isShortcuts = oneValue(query.view) === 'shortcuts';
  const tabs = [
    { label: 'Trail', href: hrefs.activity({ person, task }), current: !isShortcuts },
    { label: 'Shortcuts', href: hrefs.activity({ view: 'shortcuts', person, task }), current: isShortcuts },
  ];
  return (
    <Page>
      <PageHeader
        title="Activity"
        description={
          isShortcuts ? 'Where the team did less than it asks of itself.' : 'Who did what, and why. Newest first.'
        }
        actions={<Tabs label="View" tabs={tabs} />}
      />
      {isShortcuts ? (
        <Shortcuts filter={filter} loaded={await load(listShortcuts, { ...filter, page: pageNumber(query.page) })} />
      ) : (
        <Trail filter={filter} before={before} loaded={await load(listActivity, { ...filter, before })} />
      )}
    </Page>
  );
}
