import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { StatusMark } from '@/components/ui/status';
import { Code, Message } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import type { repoGates } from '@/lib/operations/workspace/repos/gates';
import type { Loaded } from '@/lib/server/page';

type Answer = OutputOf<typeof repoGates>;

export function RepoGates({ loaded }: { loaded: Loaded<Answer> }): ReactNode {
  if (!loaded.ok)
    return (
      <Section id="gates" title="Gates">
        <ErrorState error={loaded.error} />
      </Section>
    );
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
