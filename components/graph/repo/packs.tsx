import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Row, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import type { repoPacks } from '@/lib/operations/workspace/repos/packs';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

export function RepoPacks({ loaded }: { loaded: Loaded<OutputOf<typeof repoPacks>> }): ReactNode {
  if (!loaded.ok)
    return (
      <Section id="packs" title="Packs">
        <ErrorState error={loaded.error} />
      </Section>
    );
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
