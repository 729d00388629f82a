import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { ListSection, More, Row, Rows, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Difference } from '@/lib/engine/bundles/differences';
import type { RevisionSummary } from '@/lib/operations/bundles/revisions';
import { VerdictMark } from './marks';

const IN_SIGHT = 6;

const KIND_WORDS: Record<Difference['kind'], string> = {
  verdict: 'Verdict',
  commit: 'Head',
  base: 'Base',
  check: 'Check',
  blocker: 'Blocker',
  waiver: 'Waiver',
  criterion: 'Criterion',
  decision: 'Decision',
  caveat: 'Caveat',
};

export function Revisions({ revisions, shown }: { revisions: RevisionSummary[]; shown?: number }): ReactNode {
  if (revisions.length === 0) return null;
  const rows = (some: RevisionSummary[]): ReactNode => (
    <Rows>
      {some.map(({ number, path, state, headline, actor, at }) => (
        <Row key={number}>
          <span className="w-22 font-medium">
            {number === shown ? `Revision ${number}` : <TextLink href={path}>Revision {number}</TextLink>}
          </span>
          <VerdictMark state={state} frozen={null} />
          <span className="wrap-anywhere min-w-0 flex-1 basis-64 text-muted">{headline}</span>
          <span className="text-faint text-xs">
            {actor}, <Time at={at} />
          </span>
        </Row>
      ))}
    </Rows>
  );
  return (
    <Section
      id="revisions"
      title="Revisions"
      count={revisions.length}
      description="The bundle as it was each time it was published."
    >
      {rows(revisions.slice(0, IN_SIGHT))}
      {revisions.length > IN_SIGHT && <More label="Earlier revisions">{rows(revisions.slice(IN_SIGHT))}</More>}
    </Section>
  );
}

export function Differences({ since, changes }: { since: number; changes: Difference[] }): ReactNode {
  return (
    <ListSection id="changes" title={`What changed since revision ${since}`} empty="Nothing that bears on the verdict.">
      {changes.map(({ kind, subject, before, after }) => (
        <Row key={`${kind} ${subject}`}>
          <span className="w-16 text-faint text-xs">{KIND_WORDS[kind]}</span>
          <span className="wrap-anywhere min-w-0 flex-1 basis-48">{subject}</span>
          <span className="wrap-anywhere flex min-w-0 flex-wrap items-center gap-x-2">
            {before === null ? (
              <span className="text-muted">new:</span>
            ) : (
              <>
                <span className="text-muted">{before}</span>
                <ArrowRight size={12} role="img" aria-label="became" className="text-faint" />
              </>
            )}
            <span className="font-medium">{after ?? 'gone'}</span>
          </span>
        </Row>
      ))}
    </ListSection>
  );
}
