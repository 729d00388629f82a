import type { ReactNode } from 'react';
import { RunTests } from '@/components/runs/check-tests';
import { countsInWords, taskInWords } from '@/components/runs/list';
import { logHref, readLogAddress } from '@/components/runs/log/address';
import { LogViewer } from '@/components/runs/log/viewer';
import { Measures } from '@/components/runs/measures';
import { RunCommits, RunFacts, RunGaps, RunGates, RunToggles } from '@/components/runs/sections';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { EmptyLine, Section } from '@/components/ui/section';
import { OutcomeMark } from '@/components/ui/status';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import type { Cell } from '@/lib/engine/runs/run-view';
import { showRun } from '@/lib/operations/runs/show';
import { load, titleFromParams } from '@/lib/server/page';
import { hrefs, idFromSegment, oneValue } from '@/lib/text/hrefs';

const OPENED_FIRST: Cell['status'][] = ['failed', 'running', 'interrupted', 'blocked', 'stale'];

const passesOnlyLinked = ({ stage }: Cell): boolean => stage?.as_pinned?.passed === false;

function defaultCell(cells: Cell[]): Cell | undefined {
  const found = OPENED_FIRST.map((wanted) => cells.find(({ status }) => status === wanted));
  return found.find(Boolean) ?? cells.find(passesOnlyLinked) ?? cells.findLast(({ logged }) => logged);
}

export const generateMetadata = titleFromParams<'id'>(({ id }) => `Run ${id}`);

export default async function RunPage({ params, searchParams }: PageProps<'/runs/[id]'>): Promise<ReactNode> {
  const loaded = await load(showRun, { id: idFromSegment((await params).id) });
  const allRuns = { label: 'Runs', href: hrefs.runs() };
  if (!loaded.ok) {
    return (
      <ErrorPage
        title="Run"
        trail={[allRuns]}
        error={loaded.error}
        action={<ButtonLink href={allRuns.href}>All runs</ButtonLink>}
      />
    );
  }
  const run = loaded.value;
  const query = await searchParams;
  const asked = oneValue(query.check);
  const cells = run.gates.flatMap((gate) => gate.cells);
  const cell = asked ? cells.find(({ check }) => check === asked) : defaultCell(cells);
  const gate = cell && run.gates.find((each) => each.cells.includes(cell));
  return (
    <Page>
      <PageHeader
        trail={[allRuns, { label: taskInWords(run.task), href: hrefs.runs({ task: run.task }) }]}
        title={`Run ${run.mode === 'base' ? 'on the base ' : ''}${run.task === NO_SESSION ? 'with no task' : `for ${run.task}`}`}
        marks={<OutcomeMark outcome={run.status} pill />}
        description={
          <>
            {countsInWords(run)}.{' '}
            {(cell?.status === 'failed' || cell?.status === 'running') && (
              <TextLink href={cell.report?.failures.length ? '#tests' : '#log'} className="print:hidden">
                {cell.status === 'failed' ? 'Go to the failure' : 'Watch the output'}
              </TextLink>
            )}
          </>
        }
        actions={<ButtonLink href={hrefs.bundle(run.task)}>Can it merge?</ButtonLink>}
      />
      {run.status === 'interrupted' && (
        <Notice tone="warn" title="This run was interrupted.">
          The checks that finished still count. The task's bundle has the command that runs the rest.
        </Notice>
      )}
      {run.status === 'stale' && !run.counts.stale && (
        <Notice tone="warn" title="A head conflicts with its base.">
          A pass on other content does not count. The task's bundle has the commands that mend that.
        </Notice>
      )}
      {run.mode === 'base' && (
        <Notice title="These results are about the base, without the task's change.">
          They tell a failure that the task brings from one that was there before.
        </Notice>
      )}
      {cells.some(passesOnlyLinked) && (
        <Notice tone="warn" title="A consumer passes only linked.">
          It does not pass with the versions that it pins, so it waits for its upstream's release.
        </Notice>
      )}
      <RunFacts run={run} />
      <RunGates run={run} selected={cell?.check} />
      {gate && cell && <RunTests run={run.id} gate={gate.id} cell={cell} query={query} />}
      <Section id="log" title="Log">
        {gate && cell ? (
          <LogViewer run={run.id} gate={gate} cell={cell} address={readLogAddress(query)} />
        ) : (
          <EmptyLine>
            {asked ? `This run has no check "${asked}". Pick one from its gates.` : 'No gate has started.'}
          </EmptyLine>
        )}
      </Section>
      <RunGaps run={run} />
      <Measures
        taken={cells.flatMap(({ check, status, measured }) =>
          measured.map((taken) => ({ ...taken, href: logHref({ id: run.id, check }), failed: status === 'failed' })),
        )}
      />
      <RunCommits run={run} />
      <RunToggles toggles={run.toggles} task={run.task} />
    </Page>
  );
}
