import type { ReactNode } from 'react';
import { GraphDrawing } from '@/components/graph/drawing';
import { Legend } from '@/components/graph/legend';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card, Section } from '@/components/ui/section';
import { exploreGraph } from '@/lib/operations/graph/explore';
import { load } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const REPOS_LISTED = 30;

/** `repos` are those that it names or has changed. */
export async function TaskReach({ repos, unknown }: { repos: string[]; unknown: string[] }): Promise<ReactNode> {
  const loaded = repos.length > 0 ? await load(exploreGraph, { repos }) : null;
  const order = loaded?.ok ? loaded.value.order : [];
  return (
    <Section
      id="reach"
      title="Reach"
      actions={loaded && <TextLink href={hrefs.graph({ repo: repos })}>Open the graph</TextLink>}
    >
      {unknown.length > 0 && (
        <Notice tone="warn" title={`It names ${listOf(unknown)}, which the registry does not have.`}>
          Until that is corrected, it collides with every task.
        </Notice>
      )}
      {!loaded && <EmptyLine>Unknown: it names no known repository, so it may touch any.</EmptyLine>}
      {loaded && !loaded.ok && <ErrorState error={loaded.error} />}
      {loaded?.ok && (
        <Card flush>
          <ol aria-label="Repositories in order" className="flex flex-wrap gap-x-4 gap-y-1 border-b px-3.5 py-2.5">
            {order.slice(0, REPOS_LISTED).map((name, index) => (
              <li key={name} className="wrap-anywhere">
                <span className="mr-0.5 text-faint tabular-nums">{index + 1}</span>{' '}
                <TextLink quiet href={hrefs.repo(name)}>
                  {name}
                </TextLink>
              </li>
            ))}
            {order.length > REPOS_LISTED && <li className="text-muted">and {order.length - REPOS_LISTED} more</li>}
            {loaded.value.partial && <li className="text-warn">and perhaps more: an edge leads to an unknown name</li>}
          </ol>
          <GraphDrawing drawing={loaded.value.drawing} address={{ repo: repos, scope: undefined, q: undefined }} />
          <Legend drawing={loaded.value.drawing} />
        </Card>
      )}
    </Section>
  );
}
