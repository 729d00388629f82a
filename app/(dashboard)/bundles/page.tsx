import type { ReactNode } from 'react';
import { BundleList, NoBundles } from '@/components/bundles/list';
import { ErrorState } from '@/components/ui/error-state';
import { hrefs, pageNumber, type SearchParams } from '@/components/ui/hrefs';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { listBundles } from '@/lib/operations/bundles/list';
import { load } from '@/lib/server/page';

export const metadata = { title: 'Bundles' };

const PAGE_SIZE = 25;

export default async function BundlesPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>;
}): Promise<ReactNode> {
  const page = pageNumber((await searchParams).page);
  const loaded = await load(listBundles, { page, limit: PAGE_SIZE });
  return (
    <Page>
      <PageHeader
        title="Bundles"
        description="Whether each task can merge, as of the last time its code was seen. Opening one takes a fresh look."
      />
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {loaded.ok && loaded.value.total === 0 && <NoBundles />}
      {loaded.ok && loaded.value.bundles.length > 0 && <BundleList bundles={loaded.value.bundles} />}
      {loaded.ok && (
        <Pagination
          page={page}
          pageSize={PAGE_SIZE}
          total={loaded.value.total}
          hrefOf={(to) => hrefs.bundles({ page: to })}
        />
      )}
    </Page>
  );
}
