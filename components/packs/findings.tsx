import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { TextLink } from '@/components/ui/link';
import { Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Message } from '@/components/ui/text';
import { hrefs } from '@/lib/text/hrefs';
import type { Summary } from './measures';

/** The gravest first. */
const LEVELS = [
  { level: 'error', word: 'Error', tone: 'bad' },
  { level: 'finding', word: 'Finding', tone: 'warn' },
  { level: 'unchecked', word: 'Not checked', tone: 'neutral' },
  { level: 'hint', word: 'Hint', tone: 'accent' },
] as const;

export function Findings({ packs, runs }: { packs: readonly Summary[]; runs: number }): ReactNode {
  const rows = LEVELS.flatMap((look) =>
    packs.flatMap(({ id, findings }) =>
      findings.filter(({ level }) => level === look.level).map((each) => ({ ...each, ...look, id })),
    ),
  );
  const hasHints = rows.some(({ level }) => level === 'hint');
  return (
    <Section
      id="review"
      title="Review"
      count={rows.length}
      description={hasHints && "A hint is a guess from a rule's wording. You decide."}
    >
      {rows.length === 0 ? (
        <EmptyLine>
          No findings. The review looks for rules that never load, toggles that ask nothing, and gates that never run or
          never catch.{runs === 0 && ' With no run recorded, it could not judge the gates.'}
        </EmptyLine>
      ) : (
        <Rows>
          {rows.map(({ id, word, tone, message, next, source }) => (
            <li
              key={`${id} ${message} ${source?.file} ${source?.line}`}
              className="grid gap-x-3 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[5.5rem_minmax(0,1fr)]"
            >
              <div>
                <Badge tone={tone}>{word}</Badge>
              </div>
              <div className="wrap-anywhere">
                <p className="font-medium">{message}</p>
                <p className="text-muted">
                  <Message text={next} />
                </p>
                <p className="mt-0.5 flex flex-wrap gap-x-2 text-xs">
                  {packs.length > 1 && <TextLink href={hrefs.pack(id)}>{id}</TextLink>}
                  {source && <SourceRef source={source} />}
                </p>
              </div>
            </li>
          ))}
        </Rows>
      )}
    </Section>
  );
}
