import type { ReactNode } from 'react';
import { hrefs } from '@/components/ui/hrefs';
import { TextLink } from '@/components/ui/link';
import { SourceRef } from '@/components/ui/source';
import type { Link } from '@/lib/engine/bundle/schema';

export const checkHref = (run: string, check: string): string => hrefs.run(run, { check }, 'log');

/** Where a claim comes from. */
export function Cite({ link: { run, check, repo, toggle, metric, source } }: { link: Link }): ReactNode {
  if (source) return <SourceRef source={source} />;
  const [href, label] = metric
    ? [hrefs.metric(metric, { repo }), 'See the chart']
    : run && check
      ? [checkHref(run, check), 'See the log']
      : run
        ? [hrefs.run(run), 'See the run']
        : repo
          ? [hrefs.repo(repo), `See ${repo}`]
          : [toggle && '#decisions', 'See the decisions'];
  if (!href) return null;
  return (
    <>
      <TextLink href={href} className="inline-block print:hidden">
        {label}
      </TextLink>
      {run && <span className="hidden text-faint text-xs print:inline">(run {run})</span>}
    </>
  );
}
