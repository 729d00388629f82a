import { ListChecks } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { RunList } from '@/components/runs/list';
import { FilterButtons } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Input } from '@/components/ui/fields';
import { Page, PageHeader } from '@/components/ui/page';
import { CursorPagination } from '@/components/ui/pagination';
import { EmptyLine } from '@/components/ui/section';
import { listRuns } from '@/lib/operations/runs/show';
import { load } from '@/lib/server/page';
import { hrefs, oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'Runs' };

export default async function RunsPage({ searchParams }: PageProps<'/runs'>): Promise<ReactNode> {
  const query = await searchParams;
  const filter = { task: oneValue(query.task)?.trim(), repo: oneValue(query.repo)?.trim() };
  const before = oneValue(query.before);
  const loaded = await load(listRuns, { ...filter, before });
  const isFiltered = Boolean(filter.task || filter.repo);
  const { runs, next } = loaded.ok ? loaded.value : { runs: [], next: null };
  return (
    <Page>
      <PageHeader
        title="Runs"
        description="What ran, on which code, with what output. Newest first."
        actions={
          <Form prefetch={false} key={hrefs.runs(filter)} action={hrefs.runs()} className="flex min-w-0 gap-2">
            <Input name="task" aria-label="Task" placeholder="Task" defaultValue={filter.task} className="w-36" />
            <Input
              name="repo"
              aria-label="Repository"
              placeholder="Repository"
              defaultValue={filter.repo}
              className="w-36"
            />
            <FilterButtons clear={isFiltered ? hrefs.runs() : null} />
          </Form>
        }
      />
      {!loaded.ok ? (
        <ErrorState error={loaded.error} />
      ) : runs.length > 0 ? (
        <RunList runs={runs} />
      ) : isFiltered || before ? (
        <EmptyLine>No run matches. A task or a repository is matched by its whole name.</EmptyLine>
      ) : (
        <EmptyState icon={ListChecks} title="No runs yet" command="deck gate run">
          Each time the gates run, the run appears here with its results and logs.
        </EmptyState>
      )}
      <CursorPagination before={before} next={next} hrefOf={(to) => hrefs.runs({ ...filter, before: to })} />
    </Page>
  );
}
