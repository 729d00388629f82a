import type { ReactNode } from 'react';
import { BundleList, NoBundles } from '@/components/bundles/list';
import { ErrorState } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { EmptyLine } from '@/components/ui/section';
import { type Tab, Tabs } from '@/components/ui/tabs';
import { listBundles } from '@/lib/operations/bundles/list';
import { load } from '@/lib/server/page';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Bundles' };

const PAGE_SIZE = 25;

export default async function BundlesPage({ searchParams }: PageProps<'/bundles'>): Promise<ReactNode> {
  const query = await searchParams;
  const page = pageNumber(query.page);
  const finished = oneValue(query.state) === 'finished';
  const loaded = await load(listBundles, { page, limit: PAGE_SIZE, state: finished ? 'finished' : 'in_flight' });
  const others = await load(listBundles, { limit: 1, state: finished ? 'in_flight' : 'finished' });
  const [total, otherTotal] = [loaded, others].map((list) => (list.ok ? list.value.total : undefined));
  const tab = (label: string, state: string | null, current: boolean): Tab => {
    const count = current ? total : otherTotal;
    return { label, href: hrefs.bundles({ state }), current, ...(count !== undefined && { count }) };
  };
  return (
    <Page>
      <PageHeader
        title="Bundles"
        description={
          finished
            ? 'How each finished task stood when it was done or merged. That covers no later commit.'
            : 'Whether each task can merge, with the commits that were seen, and when.'
        }
        actions={
          <Tabs label="State" tabs={[tab('In flight', null, !finished), tab('Finished', 'finished', finished)]} />
        }
      />
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {total === 0 &&
        (otherTotal === 0 ? (
          <NoBundles />
        ) : (
          <EmptyLine>
            {finished ? 'No task that has run is finished yet.' : 'Every task that has run is finished.'}
          </EmptyLine>
        ))}
      {loaded.ok && loaded.value.bundles.length > 0 && <BundleList bundles={loaded.value.bundles} />}
      {loaded.ok && (
        <Pagination
          page={page}
          pageSize={PAGE_SIZE}
          total={loaded.value.total}
          hrefOf={(to) => hrefs.bundles({ state: finished ? 'finished' : null, page: to })}
        />
      )}
    </Page>
  );
}
