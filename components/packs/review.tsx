import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { EmptyLine, Row, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code, MessageLine } from '@/components/ui/text';
import type { Overlap } from '@/lib/engine/packs/overlap';
import { formatSource, type Source } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import type { PackSummary } from './figures';

/** The gravest first. */
const LEVELS = [
  { level: 'error', word: 'Error', tone: 'bad' },
  { level: 'finding', word: 'Finding', tone: 'warn' },
  { level: 'unchecked', word: 'Not checked', tone: 'neutral' },
  { level: 'hint', word: 'Hint', tone: 'accent' },
] as const;

export function Findings({ packs, runs }: { packs: readonly PackSummary[]; runs: number }): ReactNode {
  const rows = LEVELS.flatMap((label) =>
    packs.flatMap(({ id, findings }) =>
      findings.filter(({ level }) => level === label.level).map((each) => ({ ...each, ...label, id })),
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
                <MessageLine text={next} className="text-muted" />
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

type OverlapRow = Omit<Overlap, 'sources'> & { sources: Source[] };

const keyOf = ({ id, sources }: OverlapRow): string => [id, ...sources.map(formatSource)].join();

export function Collisions({ collisions }: { collisions: readonly OverlapRow[] | null }): ReactNode {
  return collisions?.map((each) => (
    <Notice
      key={keyOf(each)}
      tone="bad"
      title={`The ${each.kind} ${each.id} is declared twice, by ${listOf(each.packs)}.`}
    >
      <p>
        Whatever needs the {each.kind}s is stopped. Rename one, or add <Code>overrides: true</Code> to the later.
      </p>
      {each.sources.map((source) => (
        <p key={formatSource(source)}>
          <SourceRef source={source} />
        </p>
      ))}
    </Notice>
  ));
}

export function Overrides({ overlaid }: { overlaid: readonly OverlapRow[] | null }): ReactNode {
  return (
    <Section id="overrides" title="Overrides" count={overlaid?.length}>
      {overlaid === null && (
        <EmptyLine>Unknown: a broken file keeps the packs from merging. The review names it.</EmptyLine>
      )}
      {overlaid?.length === 0 && (
        <EmptyLine>
          None. A later pack changes a gate or a toggle by repeating its id with <Code>overrides: true</Code>.
        </EmptyLine>
      )}
      {overlaid && overlaid.length > 0 && (
        <Rows>
          {overlaid.map((each) => (
            <Row key={keyOf(each)}>
              <Badge>{each.kind}</Badge>
              {each.kind === 'toggle' ? (
                <TextLink href={hrefs.toggle(each.id)}>{each.id}</TextLink>
              ) : (
                <Code>{each.id}</Code>
              )}
              <span className="wrap-anywhere text-muted">
                <span className="font-medium text-ink">{each.packs.at(-1)}</span> overrides{' '}
                {listOf(each.packs.slice(0, -1))}
              </span>
              <span className="lg:ml-auto">{each.sources[1] && <SourceRef source={each.sources[1]} />}</span>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  );
}
