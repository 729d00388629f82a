import clsx from 'clsx';
import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from 'lucide-react';
import type { ReactNode } from 'react';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { isMerged, isOpen } from '@/lib/engine/change/pull';
import type { ListedPull, PullView } from '@/lib/engine/pulls/view';
import { PULL_STATUS_WORDS, stateWord } from '@/lib/engine/pulls/words';
import { plural } from '@/lib/system/words';

const ICONS = { open: GitPullRequest, merged: GitMerge, closed: GitPullRequestClosed };

/** Never green: that is for what was checked. */
export function PullMark({ pull }: { pull: ListedPull }): ReactNode {
  const Icon = pull.draft && isOpen(pull) ? GitPullRequestDraft : ICONS[pull.state];
  const tone = pull.stale || pull.state === 'closed' ? 'text-muted' : isMerged(pull) ? 'text-accent' : 'text-ink';
  return (
    <span className={clsx('inline-flex items-center gap-1.5 whitespace-nowrap align-top font-medium capitalize', tone)}>
      <Icon size={14} aria-hidden />
      {stateWord(pull)}
    </span>
  );
}

/** For a row of a list: where a task's pull requests stand, and since when that is known. */
export function PullSummary({ pull_requests: pulls, pull_status: status }: PullView): ReactNode {
  if (!status || status.state === 'elsewhere') return null;
  const words = PULL_STATUS_WORDS[status.state];
  if (status.state === 'unknown') return <StatusMark status="unknown">{words}</StatusMark>;
  const Icon = status.state === 'merged' ? GitMerge : GitPullRequest;
  return (
    <>
      {status.state === 'partly_merged' && <StatusMark status="caveat">{words}</StatusMark>}
      {pulls.some(({ at_merge }) => at_merge?.ready === false) && (
        <StatusMark status="caveat">Merged while not ready</StatusMark>
      )}
      {status.state !== 'partly_merged' && (
        <span className="inline-flex items-center gap-1.5 text-muted">
          <Icon size={14} aria-hidden />
          {status.state === 'open' ? plural(pulls.filter(isOpen).length, 'open pull request') : words}
        </span>
      )}
      {status.state !== 'merged' && (
        <span className="relative text-faint">
          GitHub asked <Time at={status.tried_at} />
        </span>
      )}
    </>
  );
}
