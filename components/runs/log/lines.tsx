'use client';

import clsx from 'clsx';
import { useRouter } from 'next/navigation';
import type { CSSProperties } from 'react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, TextLink } from '@/components/ui/link';
import { StatusMark } from '@/components/ui/status';
import type { Span } from '@/lib/engine/runs/logs/text';
import type { OutputOf } from '@/lib/operations/operation';
import type { readLog } from '@/lib/operations/runs/log';
import { LIMITS } from '@/lib/system/limits';
import { sizeInWords } from '@/lib/system/words';
import type { Query } from '@/lib/text/hrefs';
import { type LogId, logApiHref, logHref } from './address';

type LogReply = OutputOf<typeof readLog>;

interface LinesProps {
  log: LogId;
  initial: LogReply;
  /** What the links carry along, such as a search. */
  keep: Query;
  /** The page was reached by going back, so its last line is the one to see. */
  backwards: boolean;
}

export function Lines({ log, initial, keep, backwards }: LinesProps): ReactNode {
  const { page, following, lost } = useLiveLog(initial, logApiHref(log));
  const { lines, from, to, size, focus, opened_at, numbered } = page;
  const href = (query: Query, fragment?: string): string => logHref(log, { ...keep, ...query }, fragment);
  const failure = size > 2 * LIMITS.logFailureBytes ? 'an error near its start or end' : 'the first error';
  const frame = useRef<HTMLDivElement>(null);
  const fromBottom = opened_at === 'end' || backwards;

  useEffect(() => {
    const box = frame.current;
    const line = box?.querySelector<HTMLElement>('[aria-current]');
    if (!box || (line && line.offsetTop >= box.scrollTop && line.offsetTop < box.scrollTop + box.clientHeight)) return;
    box.scrollTop = line ? line.offsetTop - box.clientHeight / 3 : 0;
  }, [focus, initial.opened_at, following || initial.from]);

  const pager = (label: string, query: Query): ReactNode => (
    <Link
      href={href(query)}
      className="block py-1 text-center font-medium font-sans text-accent hover:bg-accent-soft print:hidden"
    >
      {label}
    </Link>
  );
  return (
    // Else the browser holds a followed line in place by scrolling the whole page up.
    <div className="[overflow-anchor:none]">
      {/* A reversed column starts at its bottom and stays there as lines arrive, with no script. */}
      <div
        ref={frame}
        role="log"
        aria-label={`Output of ${log.check}`}
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
        tabIndex={0}
        className={clsx(
          'relative flex max-h-[min(36rem,70dvh)] overflow-y-auto bg-canvas font-mono text-xs leading-5 -outline-offset-2 print:max-h-none',
          fromBottom ? 'flex-col-reverse' : 'flex-col',
        )}
      >
        <div className="py-1.5">
          {from > 0 && pager('Earlier lines', { before: from })}
          {size === 0 && (
            <p className="px-3.5 py-2 font-sans text-muted text-sm">
              {page.running ? 'No output yet.' : 'It printed nothing.'}
            </p>
          )}
          {lines.map(({ number, offset, continued, spans }) => (
            <div
              key={offset}
              id={`L${number}`}
              aria-current={number === focus ? 'location' : undefined}
              className={clsx(
                'flex',
                number !== focus
                  ? 'hover:bg-ink/4'
                  : opened_at === 'failure'
                    ? 'bg-bad-soft shadow-[inset_2px_0_var(--color-bad)]'
                    : 'bg-accent-soft shadow-[inset_2px_0_var(--color-accent)]',
              )}
            >
              {numbered && (
                <Link
                  href={href({ from, line: number }, `L${number}`)}
                  scroll={false}
                  replace
                  tabIndex={number === focus ? undefined : -1}
                  aria-label={`Line ${number}`}
                  style={{ width: `${String(lines.at(-1)?.number).length}ch` }}
                  className="box-content shrink-0 select-none px-3 text-right text-faint hover:text-accent"
                >
                  {number}
                </Link>
              )}
              <span
                className={clsx(
                  'wrap-anywhere min-w-0 whitespace-pre-wrap pr-3',
                  !numbered && 'pl-3.5',
                  continued && "before:text-faint before:content-['…']",
                )}
              >
                <Spans spans={spans} />
              </span>
            </div>
          ))}
          {to < size && pager('Later lines', { from: to })}
        </div>
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 border-t px-3.5 py-2 text-faint text-xs tabular-nums">
        {following && (
          <span className="needs-script">
            {lost ? (
              <StatusMark status="unknown">No answer from the server</StatusMark>
            ) : (
              <StatusMark status="running">Following</StatusMark>
            )}
          </span>
        )}
        <p className="mr-auto">
          {lines.length > 0 &&
            (numbered ? `Lines ${lines[0]?.number}–${lines.at(-1)?.number} · ` : 'Lines are still being counted · ')}
          {sizeInWords(size)}
          {opened_at === 'failure' && ` · opened at ${failure}${numbered ? `, line ${focus}` : ''}`}
        </p>
        {following && <noscript>Reload for newer lines.</noscript>}
        {from > 0 && <TextLink href={href({ from: 0 })}>Start</TextLink>}
        {opened_at !== 'end' && (to < size || page.running) && (
          <TextLink href={href({ end: 1 })}>{page.running ? 'Follow' : 'End'}</TextLink>
        )}
      </div>
    </div>
  );
}

const POLL_MS = 1000;

/** The end of a running gate's log, as it grows. `lost` is set while the server does not answer. */
function useLiveLog(initial: LogReply, source: string): { page: LogReply; following: boolean; lost: boolean } {
  const router = useRouter();
  const [polled, setPolled] = useState<LogReply | null>(null);
  const [lost, setLost] = useState(false);
  const following = initial.running && initial.opened_at === 'end';

  useEffect(() => {
    if (!following) return;
    const stop = new AbortController();
    let timer = setTimeout(poll, POLL_MS);
    async function poll(): Promise<void> {
      const reply: LogReply | null = await fetch(source, { signal: stop.signal })
        .then((response) => (response.ok ? response.json() : null))
        .catch(() => null);
      if (stop.signal.aborted) return;
      setLost(reply === null);
      if (reply?.running) setPolled(reply);
      // A run that crashed sends no event, so nothing else would redraw the page.
      else if (reply) router.refresh();
      timer = setTimeout(poll, POLL_MS);
    }
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [following, source, router]);

  return {
    page: following && polled && polled.size > initial.size ? polled : initial,
    following,
    lost: following && lost,
  };
}

const DECORATIONS: Record<string, string> = {
  bold: 'font-semibold',
  dim: 'text-faint',
  italic: 'italic',
  underline: 'underline',
  strikethrough: 'line-through',
};

/** A program picks colours for a terminal that it cannot see. Their hue stays, at a lightness that reads in each theme. */
function legible(rgb: string): string {
  const at = (lightness: string): string => `oklch(from rgb(${rgb}) ${lightness} min(c, 0.15) h)`;
  return `light-dark(${at('min(l, 0.47)')}, ${at('max(l, 0.77)')})`;
}

function styleOf({ colour, background }: Span): CSSProperties | undefined {
  if (background) return { color: legible(background), backgroundColor: `rgba(${background}, 0.14)` };
  return colour ? { color: legible(colour) } : undefined;
}

function Spans({ spans }: { spans: Span[] }): ReactNode {
  return spans.map((span, index) => (
    <span
      key={index}
      style={styleOf(span)}
      className={clsx(span.decorations?.map((name) => DECORATIONS[name])) || undefined}
    >
      {span.text}
    </span>
  ));
}
