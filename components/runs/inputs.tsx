import type { ReactNode } from 'react';
import { Settings } from '@/components/runs/checks/settings';
import { EmptyLine } from '@/components/ui/empty-state';
import { TextLink } from '@/components/ui/link';
import { More } from '@/components/ui/more';
import { Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { RunView } from '@/lib/engine/runs/run-view';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const REPOS_IN_SIGHT = 12;

export function RunCommits({ run }: { run: RunView }): ReactNode {
  const seen = new Map(run.commits.map((commit) => [commit.repo, commit]));
  const head = (
    <>
      <Th>Repository</Th>
      <Th>Commit</Th>
      <Th>Uncommitted</Th>
    </>
  );
  const table = (
    <Table label="Commits" head={head}>
      {run.covered_repos.map((repo) => {
        const commit = seen.get(repo);
        return (
          <Tr key={repo} className="wrap-anywhere">
            <Td>
              <TextLink quiet href={hrefs.repo(repo)}>
                {repo}
              </TextLink>
            </Td>
            <Td>
              {commit?.head ? (
                <code title={commit.head} className="font-mono text-xs">
                  {commit.branch ?? 'no branch'} @ {commit.head.slice(0, 7)}
                </code>
              ) : (
                <StatusMark status="unknown" />
              )}
              {commit?.worktree && <p className="text-faint text-xs">In the worktree {commit.worktree}</p>}
            </Td>
            <Td className={commit?.dirty ? 'text-warn' : 'text-muted'}>
              {commit?.dirty ? plural(commit.dirty, 'file') : commit?.head ? 'Nothing' : 'Unknown'}
            </Td>
          </Tr>
        );
      })}
    </Table>
  );
  const collection = run.collection_commit && `The packs were at commit ${run.collection_commit.slice(0, 7)}.`;
  return (
    <Section id="commits" title="The code that it ran on" count={run.covered_repos.length} description={collection}>
      {run.covered_repos.length > REPOS_IN_SIGHT ? <More label="Each repository's commit">{table}</More> : table}
    </Section>
  );
}

export function RunToggles({ toggles, task }: Pick<RunView, 'toggles' | 'task'>): ReactNode {
  const chosen = toggles.filter(isChosen);
  const defaults = toggles.filter((setting) => !isChosen(setting));
  return (
    <Section id="toggles" title="Toggles in force">
      {chosen.length > 0 ? (
        <Settings settings={chosen} task={task} />
      ) : (
        <EmptyLine>Nobody had chosen a value.</EmptyLine>
      )}
      {defaults.length > 0 && (
        <More label={`${defaults.length} from the profile or the catalog`}>
          <Settings settings={defaults} task={task} />
        </More>
      )}
    </Section>
  );
}
