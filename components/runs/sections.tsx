import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { EmptyLine, Fact, Facts, More, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { RunView } from '@/lib/engine/runs/run-view';
import type { TestCounts } from '@/lib/engine/test-reports/schema';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { formatDuration, groupsOf, listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { MODE_WORDS, runDuration } from './list';
import type { Column } from './matrix';
import { Matrix, NotRun } from './matrix';
import { RunSettings } from './settings';

export function RunFacts({ run }: { run: RunView }): ReactNode {
  const ownLevels = Object.entries(run.repo_levels ?? {}).filter(([, level]) => level !== run.level);
  const toggle = run.toggles.find(({ id, repo, value }) => id === 'gate_level' && repo === null && value === run.level);
  const reason = run.why ?? (run.repo_levels && toggle?.reason);
  return (
    <Facts>
      <Fact label={run.mode === 'imported' ? 'Finished' : 'Started'}>
        <Time at={run.started} />
      </Fact>
      {run.mode !== 'imported' && (
        <Fact label="Took">{runDuration(run) ?? (run.status === 'running' ? 'Still running' : 'It never ended')}</Fact>
      )}
      <Fact label={run.mode === 'imported' ? 'Imported by' : 'By'}>
        {run.actor} {run.origin === 'ci' && '(CI)'}
      </Fact>
      <Fact label="On">{run.machine}</Fact>
      {run.mode !== 'imported' && (
        <Fact label="In">{run.staged ? 'Clean checkouts, on the stage' : 'The working copies'}</Fact>
      )}
      {run.staged && <Fact label="Why on the stage">{run.staged}</Fact>}
      {run.scope && <Fact label="Scope">{run.scope}</Fact>}
      {MODE_WORDS[run.mode] && <Fact label="Ran">{MODE_WORDS[run.mode]}</Fact>}
      <Fact label="Level">
        {run.level}
        {groupsOf(ownLevels, ([, level]) => level).map(
          (group) =>
            `; ${group[0][1]} in ${listOf(
              group.map(([repo]) => repo),
              3,
            )}`,
        )}
      </Fact>
      <Fact label="Why this level">
        {reason || (
          <span className="text-muted">
            {run.repo_levels ? 'From gate_level, with no reason recorded' : 'No reason was given'}
          </span>
        )}
      </Fact>
    </Facts>
  );
}

function testsInShort({ passed, failed }: TestCounts): string {
  const ran = plural(passed + failed, 'test');
  return failed > 0 ? `${failed} of ${ran}` : ran;
}

function columnsOf(run: RunView, selected?: string): Column[] {
  return run.gates.map(
    (gate): Column => ({
      ...gate,
      squares: gate.cells.map(({ check, repo, status, reason, seconds, stage, report }) => ({
        repo,
        outcome: status,
        reason,
        note: [
          report?.tests && testsInShort(report.tests),
          seconds !== null && formatDuration(seconds),
          stage?.as_pinned?.passed === false && 'only linked',
        ]
          .filter(Boolean)
          .join(', '),
        href: hrefs.run(run.id, { check }, report?.tests ? 'tests' : 'log'),
        selected: check === selected,
      })),
    }),
  );
}

export function RunGates({ run, selected }: { run: RunView; selected: string | undefined }): ReactNode {
  const columns = columnsOf(run, selected);
  const bare = run.ladder.filter((rung) => !run.gates.some(({ from_level }) => from_level === rung));
  return (
    <Section
      id="gates"
      title="Gates"
      description={`By rung, from quick to thorough.${bare.length > 0 ? ` No gate stands on ${listOf(bare)}.` : ''}`}
    >
      {columns.length === 0 ? (
        <EmptyLine>No pack declared a gate, so nothing was checked. Gates go in a pack's config/gates.yaml.</EmptyLine>
      ) : (
        <Matrix columns={columns} repos={run.covered_repos} />
      )}
    </Section>
  );
}

export function RunGaps({ run }: { run: RunView }): ReactNode {
  return (
    <NotRun
      columns={columnsOf(run)}
      repos={run.covered_repos}
      outcomes={['blocked', 'interrupted', 'not_attempted', 'current', 'skipped']}
    />
  );
}

const VISIBLE_REPOS = 12;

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
      {run.covered_repos.length > VISIBLE_REPOS ? <More label="Each repository's commit">{table}</More> : table}
    </Section>
  );
}

export function RunToggles({ toggles, task }: Pick<RunView, 'toggles' | 'task'>): ReactNode {
  const chosen = toggles.filter(isChosen);
  const defaults = toggles.filter((setting) => !isChosen(setting));
  return (
    <Section id="toggles" title="Toggles">
      <RunSettings settings={chosen} task={task} empty="Nobody had chosen a value." />
      {defaults.length > 0 && (
        <More label={`${defaults.length} from the profile or the catalog`}>
          <RunSettings settings={defaults} task={task} />
        </More>
      )}
    </Section>
  );
}
