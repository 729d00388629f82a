import { Plus, SquareKanban } from 'lucide-react';
import type { ReactNode } from 'react';
import { type BoardAddress, readAddress } from '@/components/board/address';
import type { Viewer } from '@/components/board/card';
import { TASK_ACTION_FORM } from '@/components/board/card';
import { Comparison } from '@/components/board/comparison';
import { Decisions } from '@/components/board/decisions';
import { NoBoard, SourceProblems, SourceStates } from '@/components/board/sources';
import { TaskActionForm } from '@/components/board/task-action-form';
import { Columns, Filters, Groups, TaskTable } from '@/components/board/views';
import { WritesOff } from '@/components/toggles/notices';
import { ButtonLink } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { EmptyLine } from '@/components/ui/section';
import { type Tab, Tabs } from '@/components/ui/tabs';
import { claimTask } from '@/lib/operations/board/claim';
import { type BoardView, viewBoard } from '@/lib/operations/board/view';
import { areWritesOff } from '@/lib/operations/shared/holders';
import { load, may, pageContext } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { allValues, hrefs, pageNumber } from '@/lib/text/hrefs';

export const metadata = { title: 'Board' };

export default async function BoardPage({ searchParams }: PageProps<'/board'>): Promise<ReactNode> {
  const params = await searchParams;
  const address = readAddress(params);
  const { scope } = address;
  const view = address.view === 'decisions' ? undefined : address.view;
  const loaded = await load(
    viewBoard,
    { ...address, view, page: pageNumber(address.page), freshness: 'recent' },
    scope,
  );
  if (!loaded.ok || loaded.value.sources.length === 0) {
    const clear = (scope ?? address.repo ?? address.q) && (
      <ButtonLink href={hrefs.board()}>Clear the filters</ButtonLink>
    );
    return (
      <Page>
        <PageHeader title="Board" description="What can run together, and who holds what." actions={clear} />
        {loaded.ok ? <NoBoard title="No board is declared" /> : <ErrorState error={loaded.error} />}
      </Page>
    );
  }
  const board = loaded.value;
  const { sources, totals, paging } = board;
  const mayWork = await may(claimTask);
  const counts = `${board.partial ? 'At least ' : ''}${plural(totals.unfinished, 'unfinished task')}, ${totals.held} held.`;
  const rule = board.collide_on === 'edits' ? ' They collide only on what they edit.' : '';
  const isOff = areWritesOff(await pageContext());
  const add = mayWork && !isOff && sources.some(({ writable }) => writable) && (
    <ButtonLink href={hrefs.newTask({ scope })} variant="primary">
      <Plus size={14} aria-hidden /> New task
    </ButtonLink>
  );
  return (
    <Page>
      <div className="flex flex-col gap-2.5">
        <PageHeader
          title="Board"
          description={`${counts} The tasks of one group can run side by side, up to ${board.parallelism}.${rule}`}
          actions={add}
        />
        <SourceStates sources={sources} />
        {mayWork && isOff && <WritesOff />}
      </div>
      <SourceProblems sources={sources} />
      <Problems problems={board.problems} />
      <TaskActionForm id={TASK_ACTION_FORM}>
        <div className="flex flex-col gap-3">
          <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
            <Tabs label="Views" tabs={tabsOf(address, board)} />
            {address.view !== 'decisions' && <Filters board={board} address={address} />}
          </div>
          <Comparison address={address} />
          {address.view === 'decisions' ? (
            <Decisions board={board} scope={scope} saved={allValues(params.saved)} />
          ) : (
            <>
              <View board={board} address={address} mayWork={mayWork} />
              <Pagination
                {...paging}
                pageSize={paging.page_size}
                hrefOf={(page) => hrefs.board({ ...address, page })}
              />
            </>
          )}
        </div>
      </TaskActionForm>
    </Page>
  );
}

function tabsOf(address: BoardAddress, { pending_decisions }: BoardView): Tab[] {
  const tab = (label: string, view: BoardAddress['view']): Tab => ({
    label,
    href: hrefs.board({ ...address, view, page: null, status: null }),
    current: view === address.view,
  });
  const decisions = { ...tab('Decisions', 'decisions'), count: pending_decisions.length };
  return [tab('Groups', undefined), tab('Status', 'status'), tab('Table', 'table'), decisions];
}

function View(props: { board: BoardView } & Viewer): ReactNode {
  const { board, address } = props;
  if (board.totals.tasks > 0) {
    const Chosen = address.view === 'status' ? Columns : address.view === 'table' ? TaskTable : Groups;
    return <Chosen {...props} />;
  }
  if (board.partial) return <EmptyLine>Which tasks there are is unknown until the sources can be read.</EmptyLine>;
  return (
    <EmptyState
      icon={SquareKanban}
      title={board.scope ? `No task in the scope ${board.scope}` : 'No task yet'}
      command="deck board new 'What to do' --repos NAME --yes"
    >
      Tasks appear here as soon as a source lists them.
    </EmptyState>
  );
}
