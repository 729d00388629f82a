import { cache, type ReactNode } from 'react';
import { ClaimButton, Holder, Reach, TASK_ACTION_FORM, Waits } from '@/components/board/card';
import { SourceProblems } from '@/components/board/sources';
import { TaskActionForm } from '@/components/board/task-action-form';
import { BundleList, type ListedBundle, NoBundles } from '@/components/bundles/list';
import { InboxList } from '@/components/consultations/inbox';
import { isSliding, SeriesList } from '@/components/metrics/series-list';
import { RunList } from '@/components/runs/list';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { ErrorSection } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { EmptyLine, Row, Rows, Section } from '@/components/ui/section';
import type { Card } from '@/lib/operations/board/cards';
import { claimTask } from '@/lib/operations/board/claim';
import { glanceAtBoard } from '@/lib/operations/board/view';
import { listBundles } from '@/lib/operations/bundles/list';
import { showInbox } from '@/lib/operations/consultations/inbox';
import { judgeStage } from '@/lib/operations/consultations/stages';
import { listMetrics } from '@/lib/operations/metrics/list';
import { listRuns } from '@/lib/operations/runs/show';
import { setupProgress } from '@/lib/operations/setup/guided';
import { listRepos } from '@/lib/operations/workspace/lookups';
import { load, may } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const SETUP_STEPS_LEFT = {
  found: 'It still needs its repositories and a collection.',
  edges: 'It has no edge and no gate yet.',
  gate: 'It has no gate yet, so nothing can be verified.',
  run: 'Its gates have not passed on this machine yet.',
};

/** Nothing for those who could not go on with it, or on a team server. */
export async function UnfinishedSetup(): Promise<ReactNode> {
  const loaded = await load(setupProgress, {});
  const step = loaded.ok && loaded.value.next;
  if (!step) return null;
  const link = (
    <ButtonLink href={hrefs.setup({ step })} variant="primary" className="self-center">
      Go on with the set-up
    </ButtonLink>
  );
  return (
    <Notice tone="accent" title="The set-up of this workspace is not finished" action={link}>
      {SETUP_STEPS_LEFT[step]}
    </Notice>
  );
}

const ITEMS_SHOWN = 5;

export async function WaitingForYou(): Promise<ReactNode> {
  if (!(await may(judgeStage))) return null;
  const loaded = await load(showInbox, { view: 'mine', limit: ITEMS_SHOWN });
  // What stops this list also stops the tasks below it, which say so.
  if (!loaded.ok) return null;
  const { items, counts, problems } = loaded.value;
  if (counts.mine + counts.veto + problems.length === 0) return null;
  return (
    <Section
      title="Waiting for you"
      count={counts.mine || undefined}
      actions={<TextLink href={hrefs.questions()}>All questions</TextLink>}
    >
      <Problems problems={problems} />
      {items.length > 0 && <InboxList items={items} />}
      {counts.veto > 0 && (
        <p className="text-muted">
          An agent decided on its own in{' '}
          <TextLink href={hrefs.questions({ view: 'veto' })}>{plural(counts.veto, 'matter')}</TextLink>. That stands
          unless somebody vetoes it.
        </p>
      )}
    </Section>
  );
}

const TASKS_READ = 25;

const recentBundles = cache(async () => {
  // First, so that a ticket which was closed on its tracker has left the list.
  await boardGlance();
  return load(listBundles, { limit: TASKS_READ, state: 'in_flight' });
});

const isFailing = ({ verdict }: ListedBundle): boolean => verdict.blockers.some(({ kind }) => kind === 'failed');

export async function TasksInFlight(): Promise<ReactNode> {
  const loaded = await recentBundles();
  if (!loaded.ok) return <ErrorSection title="In flight" error={loaded.error} />;
  const { bundles, total } = loaded.value;
  if (total === 0) {
    // With no task, nothing has read the descriptor yet, and it may be missing or broken.
    const workspace = await load(listRepos, {});
    if (!workspace.ok) return <ErrorState error={workspace.error} />;
    const finished = await load(listBundles, { limit: 1, state: 'finished' });
    if (!finished.ok || finished.value.total === 0) return <NoBundles />;
    return (
      <Section
        title="In flight"
        actions={<TextLink href={hrefs.bundles({ state: 'finished' })}>Finished tasks</TextLink>}
      >
        <EmptyLine>Every task that has run is finished.</EmptyLine>
      </Section>
    );
  }
  const waiting = bundles.filter(({ verdict }) => !verdict.ready);
  return (
    <Section
      title="In flight"
      count={waiting.length}
      description={total > bundles.length && `Among the ${bundles.length} tasks that ran last, of ${total}.`}
      actions={<TextLink href={hrefs.bundles()}>All bundles</TextLink>}
    >
      {waiting.length > 0 ? (
        <BundleList bundles={[...waiting.filter(isFailing), ...waiting.filter((bundle) => !isFailing(bundle))]} />
      ) : (
        <EmptyLine>Nothing stands in the way of these tasks.</EmptyLine>
      )}
    </Section>
  );
}

export async function ReadyTasks(): Promise<ReactNode> {
  const loaded = await recentBundles();
  const ready = loaded.ok ? loaded.value.bundles.filter(({ verdict }) => verdict.ready) : [];
  if (ready.length === 0) return null;
  return (
    <Section title="Ready to merge" count={ready.length}>
      <BundleList bundles={ready} />
    </Section>
  );
}

const RUNS_READ = 50;
const RUNS_SHOWN = 6;

const latestRuns = cache(() => load(listRuns, { limit: RUNS_READ }));

export async function RunningNow(): Promise<ReactNode> {
  const loaded = await latestRuns();
  const running = loaded.ok ? loaded.value.runs.filter(({ status }) => status === 'running') : [];
  if (running.length === 0) return null;
  return (
    <Section title="Running now" count={running.length}>
      <RunList runs={running} />
    </Section>
  );
}

export async function RecentRuns(): Promise<ReactNode> {
  const loaded = await latestRuns();
  const ended = loaded.ok ? loaded.value.runs.filter(({ status }) => status !== 'running') : [];
  if (loaded.ok && ended.length === 0) return null;
  return (
    <Section title="Recent runs" actions={<TextLink href={hrefs.runs()}>All runs</TextLink>}>
      {loaded.ok ? <RunList runs={ended.slice(0, RUNS_SHOWN)} /> : <ErrorState error={loaded.error} />}
    </Section>
  );
}

const SERIES_SHOWN = 5;

export async function SlidingMetrics(): Promise<ReactNode> {
  const loaded = await load(listMetrics, {});
  // What stops this list also stops the tasks above it, which say so.
  if (!loaded.ok) return null;
  const { series, runs_here, problems } = loaded.value;
  const sliding = series.filter(isSliding);
  if (sliding.length === 0 && problems.length === 0) return null;
  return (
    <Section
      title="Sliding"
      count={sliding.length || undefined}
      description="Numbers that are getting worse, even where their gates pass."
      actions={<TextLink href={hrefs.metrics()}>All metrics</TextLink>}
    >
      <Problems problems={problems} />
      {sliding.length > 0 && <SeriesList series={sliding.slice(0, SERIES_SHOWN)} runsHere={runs_here} />}
    </Section>
  );
}

/** Asks the trackers, which is how the overview learns of tickets that were closed there. */
const boardGlance = cache(() => load(glanceAtBoard, { freshness: 'recent' }));

export async function OnTheBoard(): Promise<ReactNode> {
  const loaded = await boardGlance();
  // What stops this is a fault of the whole workspace, which the first section shows.
  if (!loaded.ok || loaded.value.sources.length === 0) return null;
  const { held, held_total, next, sources, partial } = loaded.value;
  const isEmpty = sources.every(({ count }) => count === 0);
  const mayWork = await may(claimTask);
  return (
    <Section
      title="On the board"
      description="Who holds what, and the first free task that collides with none of it."
      actions={<TextLink href={hrefs.board()}>The whole board</TextLink>}
    >
      <SourceProblems sources={sources} />
      <TaskActionForm id={TASK_ACTION_FORM}>
        <Rows>
          {held.map((card) => (
            <TaskRow key={card.id} card={card} lead={<Holder card={card} />} />
          ))}
          {held_total > held.length && (
            <Row>
              <TextLink href={hrefs.board({ view: 'table', status: 'held' })}>All {held_total} that are held</TextLink>
            </Row>
          )}
          {next ? (
            <TaskRow
              card={next}
              lead={<Badge tone="accent">Free next</Badge>}
              action={mayWork && <ClaimButton card={next} />}
            />
          ) : (
            <Row className="text-muted">
              {isEmpty
                ? 'The board has no task yet.'
                : `No task is free${partial ? ' among those that could be read' : ''}.`}
              {isEmpty && mayWork && sources.some(({ writable }) => writable) && (
                <TextLink href={hrefs.newTask()}>Add one</TextLink>
              )}
            </Row>
          )}
        </Rows>
      </TaskActionForm>
    </Section>
  );
}

function TaskRow({ card, lead, action }: { card: Card; lead: ReactNode; action?: ReactNode }): ReactNode {
  return (
    <li className="grid grid-cols-[1fr_auto] items-start gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[10rem_1fr_auto]">
      <div className="flex min-w-0 max-sm:col-span-2">{lead}</div>
      <div className="flex min-w-0 flex-col gap-1">
        <p className="wrap-anywhere">
          <TextLink quiet href={hrefs.task(card.id)} className="mr-2">
            <span className="mr-1 font-semibold">{card.id}</span> <span className="font-normal">{card.title}</span>
          </TextLink>{' '}
          <Reach card={card} />
        </p>
        <Waits card={card} />
      </div>
      <div className="-my-1 flex">{action}</div>
    </li>
  );
}
