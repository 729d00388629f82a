import { Download } from 'lucide-react';
import Form from 'next/form';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields, SearchInput } from '@/components/ui/fields';
import { Link, TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { OutcomeMark } from '@/components/ui/status';
import { Message, MessageLine } from '@/components/ui/text';
import type { Cell, RunView } from '@/lib/engine/runs/run-view';
import { readLog, searchLog } from '@/lib/operations/runs/log';
import { load } from '@/lib/server/page';
import { formatDuration, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type LogAddress, type LogId, logApiHref, logHref } from './address';
import { Lines } from './lines';
import { CellStage } from './stage';
import { LogTail } from './tail';

interface ViewerProps {
  run: string;
  gate: RunView['gates'][number];
  cell: Cell;
  address: LogAddress;
}

/** One check of a run: what it ran, how that ended, and its log. */
export async function LogViewer({ run, gate, cell, address: { position, q, after } }: ViewerProps): Promise<ReactNode> {
  const log = { id: run, check: cell.check };
  const page = await load(readLog, { ...log, ...position });
  // A check can be blocked and have a log: that of the install which failed.
  const mend = cell.logged && cell.status === 'blocked' && `It could not run: ${cell.reason}. ${cell.next ?? ''}`;
  const outcome = [cell.logged && !mend && cell.reason, cell.seconds !== null && formatDuration(cell.seconds)].filter(
    Boolean,
  );
  return (
    <Card flush>
      <div className="flex flex-col gap-2 border-b px-3.5 py-3">
        <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
          <div className="wrap-anywhere min-w-0">
            <div className="flex flex-wrap items-center gap-x-3">
              <h3 className="font-semibold text-base">{cell.repo === null ? gate.id : `${gate.id} in ${cell.repo}`}</h3>
              <OutcomeMark outcome={cell.status} />
              <span className="text-muted">{outcome.join(' · ')}</span>
            </div>
            <p className="text-muted">
              {gate.title !== gate.id && <span className="mr-1">{gate.title}</span>} <SourceRef source={gate.source} />
            </p>
          </div>
          {page.ok && (
            <div className="flex gap-2 max-sm:w-full print:hidden">
              <Form prefetch={false} action={hrefs.run(run, {}, 'log')} className="min-w-0 flex-1">
                <HiddenFields values={{ check: cell.check }} />
                <SearchInput key={q} name="q" label="Search the whole log" defaultValue={q} className="sm:w-56" />
              </Form>
              <a href={logApiHref(log, '/raw')} download className={buttonClass()}>
                <Download size={14} aria-hidden /> Raw
              </a>
            </div>
          )}
        </div>
        {mend && <MessageLine text={mend} className="wrap-anywhere" />}
        {cell.command && <Command>{cell.command}</Command>}
      </div>
      <CellStage cell={cell} />
      {page.ok ? (
        <>
          {q && <Matches log={log} q={q} after={after} focus={page.value.focus} />}
          {position.line && !page.value.lines.some(({ number }) => number === position.line) && (
            <p className="border-b px-3.5 py-2 text-warn">Line {position.line} is not in this log.</p>
          )}
          <Lines
            key={`${run} ${cell.check}`}
            log={log}
            initial={page.value}
            keep={{ q, after }}
            backwards={position.before !== undefined}
          />
        </>
      ) : (
        <div className="flex flex-col gap-3 p-3.5">
          <Notice tone={cell.logged && cell.status !== 'running' ? 'warn' : 'neutral'} title={page.error.message}>
            <Message text={page.error.next} />
          </Notice>
          {cell.tail && <LogTail text={cell.tail} />}
        </div>
      )}
    </Card>
  );
}

interface MatchesProps {
  log: LogId;
  q: string;
  after: number | undefined;
  /** The line in view. */
  focus: number | null;
}

async function Matches({ log, q, after, focus }: MatchesProps): Promise<ReactNode> {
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
