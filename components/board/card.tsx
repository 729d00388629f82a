import clsx from 'clsx';
import { GitCompareArrows, Hourglass, ListChecks, TriangleAlert, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { VerdictMark } from '@/components/bundles/marks';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { Submit } from '@/components/ui/form';
import { Link, TextLink } from '@/components/ui/link';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { DONE, IN_PROGRESS, OPEN } from '@/lib/engine/board/task';
import type { Card, Wait } from '@/lib/operations/board/cards';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import type { BoardAddress } from './address';
import { comparisonHref } from './address';

export interface Viewer {
  address: BoardAddress;
  mayWork: boolean;
}

export function TaskCard({ card, address, mayWork }: { card: Card } & Viewer): ReactNode {
  const { id, title, criteria } = card;
  return (
    <article
      aria-label={id}
      className={clsx(
        'flex min-w-0 flex-col rounded-lg border bg-surface shadow-xs',
        address.why.includes(id) && 'border-accent ring-1 ring-accent',
      )}
    >
      <div className="flex flex-1 flex-col gap-1.5 px-3.5 pt-2.5 pb-3">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="wrap-anywhere font-mono text-faint text-xs">{id}</span>
          <Flags task={card} />
          <span className="ml-auto flex">
            <ReadinessMark card={card} />
          </span>
        </div>
        <h3 className="wrap-anywhere line-clamp-3 font-medium text-base leading-snug">
          <Link href={hrefs.task(id)} className="rounded-xs -outline-offset-1 hover:underline">
            {title || id}
          </Link>
        </h3>
        <Reach card={card} />
        <Waits card={card} address={address} />
        <p className="mt-auto flex flex-wrap gap-x-3 text-faint text-xs empty:hidden">
          {criteria.total > 0 && (
            <span className="inline-flex items-center gap-1.5 tabular-nums">
              <ListChecks size={12} aria-hidden /> {criteria.accepted} of {criteria.total} accepted
            </span>
          )}
          <CodeSeenAt card={card} />
        </p>
      </div>
      <div className="flex min-h-10 items-center gap-1 border-t py-1.5 pr-2 pl-3.5 text-xs">
        <span className="mr-auto flex min-w-0">
          <Holder card={card} />
        </span>
        <PickButton card={card} address={address} />
        {mayWork && <ClaimButton card={card} />}
      </div>
    </article>
  );
}

/** The id of the page's `TaskActionForm`. */
export const TASK_ACTION_FORM = 'moves';

export function ReadinessMark({ card: { id, readiness } }: { card: Card }): ReactNode {
  if (readiness.state === 'no_run') {
    return (
      <span className="flex text-xs leading-6">
        <StatusMark status="not_attempted">No run</StatusMark>
      </span>
    );
  }
  return (
    <Link href={hrefs.bundle(id)} title={readiness.headline} className="inline-flex rounded-full">
      {readiness.state === 'unknown' ? <StatusMark status="unknown" pill /> : <VerdictMark {...readiness} />}
    </Link>
  );
}

/** A stored verdict is as old as the last look at the code. */
export function CodeSeenAt({ card: { readiness } }: { card: Card }): ReactNode {
  if (!('reported' in readiness) || !readiness.reported || readiness.frozen) return null;
  return (
    <span className="text-faint text-xs">
      Code seen <Time at={readiness.reported} />
    </span>
  );
}

export function Holder({ card: { holder, held, mine, status, readiness, answered_by } }: { card: Card }): ReactNode {
  if (answered_by) return <span className="wrap-anywhere">Answered by {answered_by}</span>;
  const closer = status === DONE && 'frozen' in readiness ? readiness.frozen?.actor : null;
  if (closer && closer !== holder) return <span className="wrap-anywhere">Closed by {closer}</span>;
  if (!holder && !held) return <span className="text-faint">{status === DONE ? 'No holder' : 'Unclaimed'}</span>;
  return (
    <span className="wrap-anywhere inline-flex min-w-0 items-center gap-1.5">
      <UserRound size={13} aria-hidden className={mine ? 'text-accent' : 'text-faint'} />
      {holder ?? 'Somebody'}
      {mine && ' (you)'}
    </span>
  );
}

export function Flags({ task }: { task: Pick<Card, 'status' | 'exclusive' | 'target' | 'kind' | 'stale'> }): ReactNode {
  const { status, exclusive, target, kind, stale } = task;
  return (
    <>
      {![OPEN, IN_PROGRESS, DONE].includes(status) && <Badge>{status}</Badge>}
      {exclusive && <Badge title="It runs alone">exclusive</Badge>}
      {target && <Badge title="The host that it needs">on {target}</Badge>}
      {kind === 'pull' && <Badge>pull request</Badge>}
      {kind === 'change' && <Badge>change</Badge>}
      {stale && <Badge tone="warn">cached</Badge>}
    </>
  );
}

export function Reach({ card: { repos, reaches } }: { card: Card }): ReactNode {
  if (repos.length === 0) return <span className="text-faint text-xs">Names no repository</span>;
  return (
    <span className="wrap-anywhere text-xs">
      <span className="font-medium">{listOf(repos, 3)}</span>
      {reaches.length > 0 && <span className="text-faint"> → {listOf(reaches, 4)}</span>}
    </span>
  );
}

export function Waits({ card, address = {} }: { card: Card; address?: Partial<BoardAddress> }): ReactNode {
  if (card.waits.length === 0) return null;
  return (
    <ul aria-label="Why it waits" className="flex flex-col gap-1 text-muted text-xs">
      {card.waits.map((wait) => {
        const isAlarm = wait.kind === 'unplaced' || (wait.kind === 'collision' && card.held);
        const Icon = isAlarm ? TriangleAlert : Hourglass;
        return (
          <li key={`${wait.kind} ${wait.task}`} className="flex gap-1.5">
            <Icon size={12} aria-hidden className={`mt-0.5 ${isAlarm ? 'text-warn' : 'text-faint'}`} />
            <span className="wrap-anywhere min-w-0">
              <WaitWords wait={wait} href={wait.task ? comparisonHref(address, card.id, wait.task) : ''} />
            </span>
          </li>
        );
      })}
      {card.more_waits > 0 && <li className="pl-4.5">and {plural(card.more_waits, 'more task')}</li>}
    </ul>
  );
}

function WaitWords({ wait: { kind, task, holder, reason }, href }: { wait: Wait; href: string }): ReactNode {
  if (!task) return kind === 'full' ? 'The earlier groups are full' : `Cannot be placed: ${reason}`;
  const other = (
    <TextLink quiet href={kind === 'dependency' ? hrefs.task(task) : href} className="text-ink">
      {task}
    </TextLink>
  );
  if (kind === 'dependency') return <>Waits for {other}</>;
  return (
    <>
      {kind === 'collision' ? 'Collides with' : 'Comes after'} {other}
      {holder && ` (${holder})`}: {reason}
    </>
  );
}

/** Claim or release, whichever the caller could do. It submits the page's `TaskActionForm`. */
export function ClaimButton({ card }: { card: Card }): ReactNode {
  const { id, status, repos, held, anothers, writable, writes_off } = card;
  if (!writable || writes_off || status === DONE || anothers) return null;
  if (!held && repos.length === 0) {
    return (
      <ButtonLink href={hrefs.task(id, {}, 'hold')} size="small" aria-label={`Claim ${id}`} className="print:hidden">
        Claim…
      </ButtonLink>
    );
  }
  const [name, word] = held ? ['release', 'Release'] : ['claim', 'Claim'];
  return (
    // With one key, a click that meets a live refresh could release what it meant to claim.
    <Submit
      key={name}
      form={TASK_ACTION_FORM}
      name={name}
      value={id}
      size="small"
      aria-label={`${word} ${id}`}
      className="print:hidden"
    >
      {word}
    </Submit>
  );
}

/** The first click picks a task, and the second compares another with it. */
export function PickButton({ card: { id, status }, address }: { card: Card; address: BoardAddress }): ReactNode {
  if (status === DONE) return null;
  const first = address.why.length === 1 ? address.why[0] : undefined;
  const isSecond = first !== undefined && first !== id;
  const label = isSecond ? `Compare ${id} with ${first}` : first ? `Do not compare ${id}` : `Compare ${id}`;
  return (
    <ButtonLink
      href={isSecond ? comparisonHref(address, first, id) : hrefs.board({ ...address, why: first ? [] : [id] })}
      scroll={isSecond}
      variant="ghost"
      size="small"
      aria-label={label}
      title={label}
      className="print:hidden"
    >
      <GitCompareArrows size={14} aria-hidden className={first && 'text-accent'} />
      {isSecond && <span className="text-accent">Compare</span>}
    </ButtonLink>
  );
}
