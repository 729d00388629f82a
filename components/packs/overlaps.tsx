import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Row, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import type { Overlap } from '@/lib/engine/packs/overlap';
import { formatSource, type Source } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

type Shown = Omit<Overlap, 'sources'> & { sources: Source[] };

const keyOf = ({ id, sources }: Shown): string => [id, ...sources.map(formatSource)].join();

export function Collisions({ collisions }: { collisions: readonly Shown[] | null }): ReactNode {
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

export function Overrides({ overlaid }: { overlaid: readonly Shown[] | null }): ReactNode {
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
