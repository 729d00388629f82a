import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { searchLog } from '@/lib/operations/runs/log';
import { load } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { type LogId, logHref } from './address';

interface MatchesProps {
  log: LogId;
  q: string;
  after: number | undefined;
  /** The line in view. */
  focus: number | null;
}

export async function Matches({ log, q, after, focus }: MatchesProps): Promise<ReactNode> {
  const found = await load(searchLog, { ...log, q, from: after });
  if (!found.ok) {
    return (
      <div className="border-b p-3.5">
        <ErrorState error={found.error} />
      </div>
    );
  }
  const { matches, next } = found.value;
  const count = plural(matches.length, after ? 'more matching line' : 'matching line');
  return (
    <nav aria-label="Matches" className="border-b">
      <div className="flex flex-wrap gap-x-4 px-3.5 py-2 text-muted text-xs">
        <p role="status" className="wrap-anywhere mr-auto">
          {matches.length === 0 ? `No line holds “${q}”.` : next === null ? count : `${count}, and there are more`}
        </p>
        {Boolean(after) && <TextLink href={logHref(log, { q })}>First matches</TextLink>}
        {next !== null && <TextLink href={logHref(log, { q, after: next })}>Next matches</TextLink>}
        <TextLink href={logHref(log, { line: focus })}>Clear</TextLink>
      </div>
      <ul className="max-h-40 overflow-y-auto pb-1.5 font-mono text-xs leading-5 empty:hidden">
        {matches.map(({ line, offset, continued, before, match, after: rest }) => (
          <li key={offset}>
            <Link
              href={logHref(log, { q, after, line, from: continued ? offset : undefined })}
              aria-current={line === focus ? 'true' : undefined}
              className="flex gap-3 px-3.5 -outline-offset-2 hover:bg-ink/4 aria-[current]:bg-accent-soft"
            >
              <span
                className="shrink-0 text-right text-faint"
                style={{ width: `${String(matches.at(-1)?.line).length}ch` }}
              >
                {line}
              </span>
              <span className="wrap-anywhere min-w-0">
                {before}
                <mark className="rounded-xs bg-warn/25 text-ink">{match}</mark>
                {rest}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </nav>
  );
}
