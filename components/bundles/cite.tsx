import type { ReactNode } from 'react';
import { InsideOnly, TextLink } from '@/components/ui/link';
import { SourceRef } from '@/components/ui/source';
import type { Link } from '@/lib/engine/verdict/schema';
import { hrefs } from '@/lib/text/hrefs';

export const checkHref = (run: string, check: string): string => hrefs.run(run, { check }, 'log');

function destination(
  { run, check, repo, toggle, task, stage, question, metric }: Link,
  ran: boolean,
  forTask?: string,
): [href: string, label: string] | [] {
  if (question) return [hrefs.question(question), 'See the question'];
  if (task && stage) return [hrefs.stages(task, {}, stage), `See the ${stage}`];
  if (metric) return [hrefs.metric(metric, { repo }), 'See the chart'];
  if (run && check) return [checkHref(run, check), ran ? 'See the log' : 'See the run'];
  if (run) return [hrefs.run(run), 'See the run'];
  if (task) return [hrefs.task(task), 'See the task'];
  if (repo) return [hrefs.repo(repo), `See ${repo}`];
  return toggle ? [hrefs.toggle(toggle, { task: forTask }), `See ${toggle}`] : [];
}

/** Where a claim comes from. A check that never ran has no log. */
export function Cite({ link, ran = true, task }: { link: Link; ran?: boolean; task?: string }): ReactNode {
  const { run, source } = link;
  if (source && !link.task) return <SourceRef source={source} />;
  const [href, label] = destination(link, ran, task);
  if (!href) return null;
  return (
    <>
      <InsideOnly>
        <TextLink href={href} className="inline-block print:hidden">
          {label}
        </TextLink>
      </InsideOnly>
      {run && <span className="hidden text-faint text-xs print:inline">(run {run})</span>}
    </>
  );
}
