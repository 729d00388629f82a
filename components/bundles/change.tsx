import type { ReactNode } from 'react';
import { visible } from '@/components/diffs/visible';
import { Badge } from '@/components/ui/badge';
import { InsideLink, TextLink } from '@/components/ui/link';
import { EmptyLine, More, Rows, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { isSamePerson } from '@/lib/engine/board/task';
import type { Bundle, RepoChange } from '@/lib/engine/bundles/schema';
import { describeConflicts, filesOf } from '@/lib/engine/bundles/words';
import type { Commit } from '@/lib/engine/change/report';
import { describeLines } from '@/lib/engine/change/report';
import { listOf, plural, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { NoChange } from './forms';
import { MergeLine } from './heads';
import { memberName } from './task';

const REPOS_IN_SIGHT = 10;
const COMMITS_IN_SIGHT = 4;
const FILES_IN_SIGHT = 6;

const UNKNOWN_BECAUSE: Record<Exclude<RepoChange['state'], 'read'>, string> = {
  shallow: 'its history is shallow',
  outside_git: 'it is not in git',
  unreadable: 'git could not read it',
  unseen: 'no checkout of it has been seen',
};

export async function Change({
  bundle: { task, change },
  mayMark,
  inDiff,
}: {
  bundle: Bundle;
  mayMark: boolean;
  /** The repositories whose files the diff lists already. */
  inDiff: string[];
}): Promise<ReactNode> {
  const member = mayMark ? await memberName() : null;
  const title = 'What changed, and what it reaches';
  if (change.reached.length === 0) {
    return (
      <Section id="change" title={title}>
        <EmptyLine>Not known yet. It follows from the task's commits and runs.</EmptyLine>
      </Section>
    );
  }
  const repos = change.reached.flatMap((name, index) => {
    const repo = change.repos[name];
    return repo ? [{ name, order: index + 1, repo }] : [];
  });
  const isQuiet = ({ repo }: (typeof repos)[number]): boolean =>
    repos.length > REPOS_IN_SIGHT && repo.state === 'read' && repo.commits.length === 0 && !repo.dirty;
  const noChange = (repo: string): ReactNode => {
    const mark = change.no_change.find((each) => each.repo === repo);
    if (!mark && !(mayMark && change.untouched.includes(repo))) return null;
    const isAnothers = mark && member !== null && !isSamePerson(mark.actor, member);
    return <NoChange id={task.id} repo={repo} mark={mark} mayMark={mayMark && !isAnothers} />;
  };
  const rows = (chosen: typeof repos): ReactNode => (
    <Rows ordered>
      {chosen.map((each) => (
        <RepoRow key={each.name} {...each}>
          {!inDiff.includes(each.name) && <Files repo={each.repo} />}
          {noChange(each.name)}
        </RepoRow>
      ))}
    </Rows>
  );
  const quiet = repos.filter(isQuiet);
  const start = unique([...change.named, ...change.touched]);
  return (
    <Section
      id="change"
      title={title}
      count={repos.length}
      description={`Each repository comes after those that it depends on.${change.basis ? ` Counted: ${change.basis}.` : ''}`}
      actions={start.length > 0 && <InsideLink href={hrefs.graph({ repo: start })}>See it on the graph</InsideLink>}
    >
      {rows(repos.filter((each) => !isQuiet(each)))}
      {quiet.length > 0 && <More label={`${quiet.length} reached, with no commit of this task`}>{rows(quiet)}</More>}
    </Section>
  );
}

interface RepoRowProps {
  name: string;
  order: number;
  repo: RepoChange;
  children: ReactNode;
}

function RepoRow({ name, order, repo, children }: RepoRowProps): ReactNode {
  const commits = repo.deliveries.flatMap(({ id, named, commits }) =>
    commits.map((commit) => <CommitLine key={commit.sha} commit={commit} delivery={named ? id : null} />),
  );
  const rest = commits.slice(COMMITS_IN_SIGHT);
  return (
    <li value={order} className="grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[15rem_1fr]">
      <div className="flex min-w-0 gap-2.5">
        <span className="min-w-4 shrink-0 text-faint tabular-nums">{order}</span>
        <div className="wrap-anywhere min-w-0">
          <TextLink quiet href={hrefs.repo(name)}>
            {name}
          </TextLink>{' '}
          {repo.downstream && <Badge>downstream</Badge>}
          <p className="text-muted text-xs empty:hidden" title={`Seen on ${repo.machine}`}>
            <MergeLine {...repo} />
          </p>
        </div>
      </div>
      <div className="wrap-anywhere flex min-w-0 flex-col gap-1.5 max-sm:pl-6.5">
        {commits.slice(0, COMMITS_IN_SIGHT)}
        {rest.length > 0 && (
          <More label={plural(rest.length, 'more commit')}>
            <div className="flex flex-col gap-1.5">{rest}</div>
          </More>
        )}
        {repo.state !== 'read' ? (
          <p className="text-muted">
            <StatusMark status="unknown">Commits unknown</StatusMark>: {UNKNOWN_BECAUSE[repo.state]}.
          </p>
        ) : (
          commits.length === 0 && <p className="text-muted">No commit of this task.</p>
        )}
        {Boolean(repo.conflicts?.length) && <p className="text-bad">{describeConflicts(repo)}.</p>}
        {children}
        {Boolean(repo.dirty) && (
          <p className="text-warn">
            {plural(repo.dirty ?? 0, 'uncommitted file')}: {listOf(repo.dirty_paths ?? [], 3)}
          </p>
        )}
        {repo.worktree && <p className="text-faint text-xs">In the worktree {repo.worktree}</p>}
      </div>
    </li>
  );
}

function Files({ repo }: { repo: RepoChange }): ReactNode {
  const { listed, more } = filesOf(repo);
  if (listed.length === 0) return null;
  const label = `${plural(listed.length + more, 'changed file')}, ${describeLines(repo)}`;
  const list = (
    <ul aria-label="Changed files" className="font-mono text-xs leading-5">
      {listed.map((file) => (
        <li key={file}>{visible(file)}</li>
      ))}
      {more > 0 && <li className="font-sans text-muted">and {more} more, which are not listed</li>}
    </ul>
  );
  return (
    <div className="rounded-md border bg-canvas px-2.5 py-1.5 text-xs">
      {listed.length > FILES_IN_SIGHT ? (
        <More label={label}>{list}</More>
      ) : (
        <>
          <p className="font-medium text-muted">{label}</p>
          {list}
        </>
      )}
    </div>
  );
}

function CommitLine({ commit, delivery }: { commit: Commit; delivery: string | null }): ReactNode {
  const { sha, short, subject, author } = commit;
  return (
    <div>
      <p>{subject}</p>
      <p className="text-faint text-xs tabular-nums">
        <code title={sha} className="font-mono">
          {short}
        </code>
        {delivery && ` of ${delivery}`} · {author} · <span className="whitespace-nowrap">{describeLines(commit)}</span>
      </p>
    </div>
  );
}
