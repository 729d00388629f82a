import type { ReactNode } from 'react';
import { InsideLink } from '@/components/ui/link';
import { SourceRef } from '@/components/ui/source';
import { Message } from '@/components/ui/text';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { Link } from '@/lib/engine/verdict/schema';
import { hrefs } from '@/lib/text/hrefs';

type Verification = Bundle['verification'];

/** The engine's sentence, with the check that it is about set off and given its gate's title: "unit in api" says little to a newcomer. */
export function Claim({ text, link, gates }: { text: string; link: Link; gates: Verification['gates'] }): ReactNode {
  const gate = gates.find(({ checks }) => checks.some(({ check }) => check === link.check));
  const repo = gate?.checks.find(({ check }) => check === link.check)?.repo;
  const name = repo ? `${gate?.id} in ${repo}` : gate?.id;
  // A short id may occur in the words before it.
  const at = name ? text.indexOf(name, text.match(/^The gate /)?.[0].length) : -1;
  if (!gate || !name || at < 0) return <Message text={text} />;
  return (
    <>
      {text.slice(0, at)}
      <span className="font-semibold">{gate.id}</span>
      {gate.title.toLowerCase() !== gate.id && ` (${gate.title})`}
      {repo && (
        <>
          {' '}
          in <span className="font-semibold">{repo}</span>
        </>
      )}
      <Message text={text.slice(at + name.length)} />
    </>
  );
}

/** Stands under a sentence that names rungs. */
export function LadderHint({ ladder }: Pick<Verification, 'ladder'>): ReactNode {
  return <p className="text-faint text-xs">Checks come in stages, from quick to thorough: {ladder.join(' → ')}.</p>;
}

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
      <InsideLink href={href} className="inline-block print:hidden">
        {label}
      </InsideLink>
      {run && <span className="hidden text-faint text-xs print:inline">(run {run})</span>}
    </>
  );
}
