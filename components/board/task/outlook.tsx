import type { ReactNode } from 'react';
import { comparisonHref } from '@/components/board/address';
import { DecisionList } from '@/components/board/decision-list';
import { SourceProblems } from '@/components/board/sources';
import { GraphDrawing } from '@/components/graph/drawing';
import { Legend } from '@/components/graph/legend';
import { Badge } from '@/components/ui/badge';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card, EmptyLine, More, Row, Rows, Section } from '@/components/ui/section';
import { StatusIcon, StatusMark } from '@/components/ui/status';
import { sharingNote } from '@/lib/engine/board/sharing';
import { listPendingDecisions } from '@/lib/operations/board/plan';
import type { Outlook } from '@/lib/operations/board/show';
import { listGates } from '@/lib/operations/gates/list';
import { exploreGraph } from '@/lib/operations/graph/explore';
import { load } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const COLLISIONS_LISTED = 8;

export function Collisions({
  outlook: { task, collisions, shared, sources, partial },
}: {
  outlook: Outlook;
}): ReactNode {
  return (
    <Section id="collisions" title="Collisions" count={collisions.length || undefined}>
      <SourceProblems sources={sources} />
      <Rows empty={partial ? 'None among the tasks that could be read.' : 'It collides with no task that is held.'}>
        {collisions.slice(0, COLLISIONS_LISTED).map(({ task: other, holder, reason }) => (
          <li key={other} className="flex gap-2.5 px-3.5 py-2.5">
            <span className="pt-0.75">
              <StatusIcon status="caveat" />
            </span>
            <p className="wrap-anywhere min-w-0">
              <TextLink quiet href={hrefs.task(other)}>
                {other}
              </TextLink>
              , which {holder ?? 'somebody'} holds: {reason}.{' '}
              <TextLink href={comparisonHref({}, task.id, other)}>See why</TextLink>
            </p>
          </li>
        ))}
        {collisions.length > COLLISIONS_LISTED && (
          <Row className="text-muted">and {collisions.length - COLLISIONS_LISTED} more</Row>
        )}
      </Rows>
      {shared.length > 0 && <Notice>{sharingNote(shared, 'It')}</Notice>}
    </Section>
  );
}

export async function PendingDecisions({ id }: { id: string }): Promise<ReactNode> {
  const loaded = await load(listPendingDecisions, { task: id, freshness: 'recent' });
  const questions = loaded.ok ? loaded.value.questions : [];
  return (
    <Section
      id="decisions"
      title="Pending decisions"
      count={questions.length || undefined}
      actions={
        questions.length > 0 && (
          <TextLink href={hrefs.board({ view: 'decisions' })}>All that the board waits on</TextLink>
        )
      }
    >
      {loaded.ok ? <DecisionList questions={questions} /> : <ErrorState error={loaded.error} />}
    </Section>
  );
}

/** What a run would do, for a task that has none yet. */
export async function PlannedGates({ id, repos }: { id: string; repos: string[] }): Promise<ReactNode> {
  const loaded = repos.length > 0 ? await load(listGates, { task: id, repos }) : null;
  if (!loaded?.ok) {
    return (
      <Section id="gates" title="Gates to pass">
        {loaded ? <ErrorState error={loaded.error} /> : <EmptyLine>They follow from its repositories.</EmptyLine>}
      </Section>
    );
  }
  const { level, gates, problems } = loaded.value;
  const rows = (chosen: typeof gates): ReactNode => (
    <Rows ordered empty="No gate would run, so it could not become READY. Add one in a pack.">
      {chosen.map(({ id: gate, _pack, title, from_level, repos: where, status, reason }) => (
        <li
          key={`${_pack} ${gate}`}
          className="wrap-anywhere grid gap-x-3 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[5rem_1fr_1fr]"
        >
          <div>
            <Badge title="Rung">{from_level}</Badge>
          </div>
          <p className="font-medium">{title}</p>
          <p className="text-muted">
            {status === 'blocked' && <StatusMark status="blocked">Blocked:</StatusMark>}{' '}
            {status ? reason : where ? listOf(where) : 'Once for the whole change'}
          </p>
        </li>
      ))}
    </Rows>
  );
  const due = gates.filter(({ status }) => status !== 'skipped');
  const left = gates.filter(({ status }) => status === 'skipped');
  return (
    <Section id="gates" title="Gates to pass" count={due.length} description={`Up to the rung ${level}.`}>
      <Problems problems={problems} />
      {rows(due)}
      {left.length > 0 && <More label={`${plural(left.length, 'gate')} would not run`}>{rows(left)}</More>}
    </Section>
  );
}

const REPOS_LISTED = 30;

/** `repos` are those that it names or has changed. */
export async function TaskReach({ repos, unknown }: { repos: string[]; unknown: string[] }): Promise<ReactNode> {
  const loaded = repos.length > 0 ? await load(exploreGraph, { repos }) : null;
  const order = loaded?.ok ? loaded.value.order : [];
  return (
    <Section
      id="reach"
      title="Reach"
      actions={loaded && <TextLink href={hrefs.graph({ repo: repos })}>Open the graph</TextLink>}
    >
      {unknown.length > 0 && (
        <Notice tone="warn" title={`It names ${listOf(unknown)}, which the registry does not have.`}>
          Until that is corrected, it collides with every task.
        </Notice>
      )}
      {!loaded && <EmptyLine>Unknown: it names no known repository, so it may touch any.</EmptyLine>}
      {loaded && !loaded.ok && <ErrorState error={loaded.error} />}
      {loaded?.ok && (
        <Card flush>
          <ol aria-label="Repositories in order" className="flex flex-wrap gap-x-4 gap-y-1 border-b px-3.5 py-2.5">
            {order.slice(0, REPOS_LISTED).map((name, index) => (
              <li key={name} className="wrap-anywhere">
                <span className="mr-0.5 text-faint tabular-nums">{index + 1}</span>{' '}
                <TextLink quiet href={hrefs.repo(name)}>
                  {name}
                </TextLink>
              </li>
            ))}
            {order.length > REPOS_LISTED && <li className="text-muted">and {order.length - REPOS_LISTED} more</li>}
            {loaded.value.partial && <li className="text-warn">and perhaps more: an edge leads to an unknown name</li>}
          </ol>
          <GraphDrawing drawing={loaded.value.drawing} address={{ repo: repos }} />
          <Legend drawing={loaded.value.drawing} />
        </Card>
      )}
    </Section>
  );
}
