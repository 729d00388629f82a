import type { ReactNode } from 'react';
import { searchResultsFor, unreadInWords } from '@/components/shell/search-results';
import { ErrorState } from '@/components/ui/error-state';
import { SearchInput } from '@/components/ui/fields';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Row, Rows } from '@/components/ui/section';
import { searchWorkspace } from '@/lib/operations/workspace/search';
import { load } from '@/lib/server/page';
import { hrefs, oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'Search' };

/** The command palette as a plain page. */
export default async function SearchPage({ searchParams }: PageProps<'/search'>): Promise<ReactNode> {
  const q = oneValue((await searchParams).q) ?? '';
  const found = await load(searchWorkspace, { q });
  const places = searchResultsFor(q, found.ok ? found.value : null);
  return (
    <Page>
      <PageHeader title="Search" description="Repositories, tasks, toggles, questions and pages." />
      <form action={hrefs.search()}>
        <SearchInput label="Search" name="q" defaultValue={q} />
      </form>
      {!found.ok && <ErrorState error={found.error} />}
      {found.ok && found.value.unread.length > 0 && <Notice tone="warn">{unreadInWords(found.value)}</Notice>}
      <Rows empty="Nothing matches.">
        {places.map(({ href, kind, title, detail }) => (
          <Row key={href}>
            <span className="wrap-anywhere min-w-0">
              <TextLink quiet href={href}>
                {title}
              </TextLink>{' '}
              <span className="text-muted">{detail}</span>
            </span>
            <span className="ml-auto text-muted text-xs">{kind}</span>
          </Row>
        ))}
      </Rows>
    </Page>
  );
}
