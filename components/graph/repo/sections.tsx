import type { ReactNode } from 'react';
import { MODE_WORDS, taskInWords } from '@/components/runs/list';
import { Badge } from '@/components/ui/badge';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { ErrorSection } from '@/components/ui/load-errors';
import { EmptyLine, Fact, Facts, Row, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { OutcomeMark, StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code, Message } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { OutputOf } from '@/lib/operations/operation';
import type { repoGates, repoPacks, repoRuns, showRepo } from '@/lib/operations/workspace/repo';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const CHECKOUTS = {
  own: 'Its own git checkout',
  shared: 'A folder in a git checkout',
  outside_git: <StatusMark status="caveat">Outside git</StatusMark>,
  absent: <StatusMark status="missing">Not checked out</StatusMark>,
};

export function RepoFacts({ repo }: { repo: OutputOf<typeof showRepo> }): ReactNode {
  return (
    <Facts>
      <Fact label="Path">{repo.path ? <Code>{repo.path}</Code> : 'None declared'}</Fact>
      {repo.checkout !== 'elsewhere' && <Fact label="On this machine">{CHECKOUTS[repo.checkout]}</Fact>}
      {repo.remote_id && <Fact label="Remote">{repo.remote_id}</Fact>}
      {repo.build_target && <Fact label="Build target">{repo.build_target}</Fact>}
      {repo.prepare && (
        <Fact label="Prepares a clean checkout with">
          <span className="whitespace-pre-wrap">
            <Code>{repo.prepare}</Code>
          </span>
        </Fact>
      )}
      <Fact label="Scopes">
        <span className="flex flex-wrap gap-x-3">
          {repo.scopes.length === 0 && 'None'}
          {repo.scopes.map((scope) => (
            <TextLink key={scope} href={hrefs.graph({ repo: repo.name, scope })}>
              {scope}
            </TextLink>
          ))}
        </span>
      </Fact>
      <Fact label="Declared at">
        <SourceRef source={repo.source} />
      </Fact>
    </Facts>
  );
}

type Answer = OutputOf<typeof repoGates>;

export function RepoGates({ loaded }: { loaded: Loaded<Answer> }): ReactNode {
  if (!loaded.ok) return <ErrorSection id="gates" title="Gates" error={loaded.error} />;
  const { level, gates, problems } = loaded.value;
  const description = level ? (
    <>
      A run climbs to the rung <Code>{level}</Code>.
    </>
  ) : (
    'How far a run climbs is an open question.'
  );
  return (
    <Section id="gates" title="Gates" count={gates.length} description={gates.length > 0 && description}>
      <Problems problems={problems} />
      {gates.length === 0 ? (
        <EmptyLine>
          No gate covers it, so a change here is not verified. Add one to <Code>config/gates.yaml</Code> in a pack.
        </EmptyLine>
      ) : (
        <Rows ordered>
          {gates.map((gate) => (
            <GateRow key={`${gate.pack} ${gate.id}`} gate={gate} />
          ))}
        </Rows>
      )}
    </Section>
  );
}

function GateRow({ gate }: { gate: Answer['gates'][number] }): ReactNode {
  return (
    <li className="grid gap-x-4 gap-y-1.5 px-3.5 py-3 md:grid-cols-[5.5rem_minmax(0,2fr)_minmax(0,3fr)]">
      <div>
        <Badge title="Rung">{gate.from_level}</Badge>
      </div>
      <div>
        <p className="wrap-anywhere font-medium">{gate.title}</p>
        <p className="wrap-anywhere text-faint text-xs">
          {[gate.title !== gate.id && gate.id, !gate.per_repo && 'once per run', `from ${gate.pack}`]
            .filter(Boolean)
            .join(' · ')}
        </p>
      </div>
      <div className="flex flex-col items-start gap-0.5">
        <code className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">{gate.command}</code>
        <SourceRef source={gate.source} />
        {gate.status && (
          <p className="mt-1 text-muted">
            <StatusMark status={gate.status}>{gate.status === 'blocked' ? 'Blocked:' : 'Would not run:'}</StatusMark>{' '}
            {gate.reason}. {gate.next && <Message text={gate.next} />}
          </p>
        )}
      </div>
    </li>
  );
}

export function RepoPacks({ loaded }: { loaded: Loaded<OutputOf<typeof repoPacks>> }): ReactNode {
  if (!loaded.ok) return <ErrorSection id="packs" title="Packs" error={loaded.error} />;
  const { packs, problems } = loaded.value;
  return (
    <Section
      id="packs"
      title="Packs"
      count={packs.length}
      description={packs.length > 1 && 'In merge order: a later pack is stronger.'}
    >
      <Problems problems={problems} />
      {packs.length === 0 ? (
        <EmptyLine>
          No pack applies, so it has no gates and no rules. <Code>deck pack new</Code> starts one.
        </EmptyLine>
      ) : (
        <Rows ordered>
          {packs.map(({ id, name, dir, shipped, own, scope, dormant }) => (
            <Row key={dir}>
              <TextLink quiet href={hrefs.pack(id)} className="wrap-anywhere">
                {name}
              </TextLink>
              {own && <Badge tone="accent">Its own</Badge>}
              {scope && <Badge>{dormant ? `Waits for the scope ${scope}` : `Scope ${scope}`}</Badge>}
              <span className="sm:ml-auto">
                <SourceRef source={{ file: shipped ?? dir }} />
              </span>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  );
}

export function RepoRuns({ repo, loaded }: { repo: string; loaded: Loaded<OutputOf<typeof repoRuns>> }): ReactNode {
  if (!loaded.ok || loaded.value.runs.length === 0) {
    return (
      <Section id="runs" title="Recent runs">
        {loaded.ok ? (
          <EmptyLine>
            No gate has run here yet. <Code>deck gate run</Code> makes the first run.
          </EmptyLine>
        ) : (
          <ErrorState error={loaded.error} />
        )}
      </Section>
    );
  }
  const head = (
    <>
      <Th>Task</Th>
      <Th>In this repository</Th>
      <Th>Whole run</Th>
      <Th secondary>Level</Th>
      <Th secondary>By</Th>
    </>
  );
  return (
    <Section id="runs" title="Recent runs" actions={<TextLink href={hrefs.runs({ repo })}>All its runs</TextLink>}>
      <Table label="Recent runs" head={head}>
        {loaded.value.runs.map((run) => (
          <Tr key={run.id}>
            <Td>
              <div className="flex flex-wrap gap-x-2.5">
                <TextLink quiet href={hrefs.run(run.id)} className="wrap-anywhere">
                  {taskInWords(run.task)}
                </TextLink>
                <span className="text-faint">
                  <Time at={run.started} />
                </span>
              </div>
            </Td>
            <Td>
              <div className="flex flex-wrap gap-x-4 gap-y-1">
                {run.here.map(({ gate, status }) => (
                  <OutcomeMark key={gate} outcome={status} of={gate} />
                ))}
              </div>
            </Td>
            <Td>
              <OutcomeMark outcome={run.status} />
              <p className="text-faint text-xs empty:hidden">{MODE_WORDS[run.mode]}</p>
            </Td>
            <Td secondary className="text-muted">
              {run.level}
            </Td>
            <Td secondary className="text-muted">
              {run.actor}
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
