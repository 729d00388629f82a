import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import { CostChart, sizeOf, type Unit } from '@/components/cost/chart';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { listCosts } from '@/lib/operations/cost/records';
import { load } from '@/lib/server/page';
import { unique } from '@/lib/system/words';
import { hrefs, oneValue, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Cost' };

const PAGE_SIZE = 25;

export default async function CostPage({ searchParams }: PageProps<'/cost'>): Promise<ReactNode> {
  const query = await searchParams;
  const unit: Unit = oneValue(query.unit) === 'tokens' ? 'tokens' : 'dollars';
  const loaded = await load(listCosts, {});
  const tasks = loaded.ok ? loaded.value.tasks.toSorted((a, b) => sizeOf(b, unit) - sizeOf(a, unit)) : [];
  const page = Math.min(pageNumber(query.page), Math.ceil(tasks.length / PAGE_SIZE));
  const other = unit === 'tokens' ? 'dollars' : 'tokens';
  return (
    <Page>
      <PageHeader
        title="Cost"
        description="What agents used, by task and model. Dollars are an estimate, not a bill."
        actions={tasks.length > 0 && <ButtonLink href={hrefs.cost({ unit: other })}>Show {other}</ButtonLink>}
      />
      {!loaded.ok && <ErrorState error={loaded.error} />}
      {loaded.ok && tasks.length === 0 && (
        <EmptyState icon={Coins} title="No cost is known yet" command="deck cost --task TASK">
          Count a task's transcripts on the machine where its agent worked. Only the totals are recorded.
        </EmptyState>
      )}
      {tasks.some(({ generated }) => generated) && (
        <Notice title="Generated figures">
          The demo made up the transcripts of the tasks marked Generated. No model was called.
        </Notice>
      )}
      {tasks.length > 0 && (
        <>
          <CostChart all={tasks} tasks={tasks.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} unit={unit} />
          <Pagination
            page={page}
            pageSize={PAGE_SIZE}
            total={tasks.length}
            hrefOf={(to) => hrefs.cost({ unit, page: to })}
          />
          <p className="text-faint text-xs">
            From {unique(tasks.map(({ price_source }) => price_source)).join('; ')}. A task that is not listed has an
            unknown cost. A session that held two tasks at once counts for both.
          </p>
        </>
      )}
    </Page>
  );
}
