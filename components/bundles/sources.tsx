import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { More, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hrefs } from '@/lib/text/hrefs';

const SOURCES_IN_SIGHT = 16;

export function Sources({ sources }: { sources: Bundle['sources'] }): ReactNode {
  if (sources.length === 0) return null;
  return (
    <Section id="sources" title="Sources" description="Everything on this page is derived from these.">
      <SourceList sources={sources.slice(0, SOURCES_IN_SIGHT)} />
      {sources.length > SOURCES_IN_SIGHT && (
        <More label={`${sources.length - SOURCES_IN_SIGHT} more`}>
          <SourceList sources={sources.slice(SOURCES_IN_SIGHT)} />
        </More>
      )}
    </Section>
  );
}

function SourceList({ sources }: { sources: Bundle['sources'] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1.5 rounded-lg border bg-surface px-3.5 py-3">
      {sources.map(({ what, where, link: { source, run, task, repo = '' } }) => (
        <li key={`${what} ${where}`} className="wrap-anywhere grid items-baseline gap-x-4 sm:grid-cols-[2fr_3fr]">
          <span className="text-muted">{what}</span>
          {source ? (
            <SourceRef source={source} />
          ) : (
            <TextLink
              href={run ? hrefs.run(run) : task ? hrefs.task(task) : hrefs.repo(repo)}
              className="w-fit font-mono text-xs"
            >
              {where}
            </TextLink>
          )}
        </li>
      ))}
    </ul>
  );
}
