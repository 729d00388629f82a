import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { readAddress } from '@/components/graph/address';
import { Explorer } from '@/components/graph/explorer';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { SourceRef } from '@/components/ui/source';
import { exploreGraph } from '@/lib/operations/graph/explore';
import { load } from '@/lib/server/page';
import { hrefs, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Graph' };

export default async function GraphPage({ searchParams }: PageProps<'/graph'>): Promise<ReactNode> {
  const params = await searchParams;
  const address = readAddress(params);
  const loaded = await load(exploreGraph, {
    repos: address.repo,
    scope: address.scope,
    search: address.q,
    page: pageNumber(params.page),
  });
  if (!loaded.ok) {
    const mistyped = loaded.error.code === 'not_found' && !loaded.error.source;
    return (
      <Page wide>
        <PageHeader title="Graph" />
        <ErrorState
          error={loaded.error}
          action={mistyped && <ButtonLink href={hrefs.graph()}>Show the whole graph</ButtonLink>}
        />
      </Page>
    );
  }
  if (loaded.value.totals.units > 0) return <Explorer answer={loaded.value} address={address} />;
  return (
    <Page wide>
      <PageHeader title="Graph" />
      <Problems problems={loaded.value.problems} />
      <EmptyState
        icon={Waypoints}
        title="No repositories yet"
        command={loaded.value.descriptor.exists ? 'deck import --write' : 'deck setup'}
      >
        The graph draws the repositories in <SourceRef source={loaded.value.descriptor} /> and what each one impacts.
        This command finds your checkouts and lists them there.
      </EmptyState>
    </Page>
  );
}
