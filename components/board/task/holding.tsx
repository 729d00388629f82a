import { UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { WritesOff } from '@/components/toggles/notices';
import { TextLink } from '@/components/ui/link';
import { isDone } from '@/lib/engine/board/task';
import { claimTask } from '@/lib/operations/board/claim';
import type { Outlook } from '@/lib/operations/board/outlook';
import { MAY } from '@/lib/operations/roles';
import { may } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { HoldPanel, type Move } from './hold-panel';

interface Props {
  outlook: Outlook;
  /** Its stored verdict; null while it has no run. */
  ready: boolean | null;
}

/** Who holds a task, and the moves that are open to whoever is looking. */
export async function Holding({ outlook: { task, registry, board, question }, ready }: Props): Promise<ReactNode> {
  const { id, holder, held, mine, anothers, writable, writes_off, repos, unknown_repos, closed } = task;
  const isOpen = writable && !writes_off && !isDone(task) && (await may(claimTask));
  const isLead = isOpen && (await may({ roles: MAY.decide }));
  const isOurs = isOpen && !anothers;
  const needsRepos = isOurs && !question && (repos.length === 0 || unknown_repos.length > 0);
  const isAnswered = question?.status === 'resolved';
  const closes = task.kind !== 'change';
  const chosen = (moves: Record<Move, boolean>): Move[] =>
    (['done', 'claim', 'release'] as const).filter((name) => moves[name]);
  const state = isDone(task)
    ? closed
      ? `${closed.forced ? 'Closed by force' : 'Done'}, by ${closed.by}`
      : 'Done'
    : held
      ? `${mine ? 'You hold' : `${holder ?? 'Somebody'} holds`} it`
      : 'Nobody holds it';
  return (
    <HoldPanel
      id={id}
      moves={chosen({
        claim: isOurs && (holder === null || needsRepos),
        release: isOurs && held,
        done: (isOurs || isLead) && closes && (question ? isAnswered : ready !== null),
      })}
      primary={ready || isAnswered ? 'done' : question ? null : 'claim'}
      forced={
        isLead ? chosen({ claim: holder !== null && !mine, release: holder !== null && !mine, done: closes }) : []
      }
      naming={needsRepos ? { repos: registry, ticked: repos, held: holder !== null } : null}
    >
      <div className="wrap-anywhere">
        <h2 className="flex items-center gap-2 font-semibold text-base tracking-tight">
          <UserRound size={15} aria-hidden className={mine ? 'text-accent' : 'text-faint'} /> {state}
        </h2>
        {isDone(task) && holder && holder !== closed?.by && <p className="mt-1 text-muted">{holder} held it.</p>}
        {question && !isDone(task) && (
          <p className="mt-1 text-muted">
            It stands for <TextLink href={hrefs.question(question.id)}>a question</TextLink>,{' '}
            {isAnswered ? 'which has its answer.' : 'and the answer closes it.'}
          </p>
        )}
        {writable && writes_off && !isDone(task) && <WritesOff className="mt-1" />}
        {!writable && !isDone(task) && (
          <p className="mt-1 text-muted">
            {task.stale
              ? `It cannot be claimed or closed while ${board} is down.`
              : `deck only reads ${board}. Change the task there.`}
          </p>
        )}
      </div>
    </HoldPanel>
  );
}
