import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { DiffLine } from '@/lib/engine/diffs/schema';
import { plural } from '@/lib/system/words';
import { lineName, SELECTED } from './address';
import { type Row, rowsOf } from './rows';
import type { Colourer } from './syntax';
import { visible } from './visible';

interface LineProps {
  row: Row;
  href: string | undefined;
  selected?: boolean;
  coverage?: 'covered' | 'missed' | undefined;
  /** It is the first of a run of lines that no test ran. */
  startsGap?: boolean;
}

/** A page has thousands, so their look is in globals.css and not in classes of their own. */
export function Line({ row, href, selected, coverage, startsGap }: LineProps): ReactNode {
  const { before, after, segments, cut, unterminated } = row;
  const Text = before === null ? 'ins' : after === null ? 'del' : 'code';
  const numbers = { 'data-before': before ?? undefined, 'data-after': after ?? undefined };
  return (
    <div className="diff-line" id={selected ? SELECTED : undefined} data-coverage={coverage}>
      {href ? (
        <a
          href={href}
          tabIndex={-1}
          aria-label={after === null ? `Old line ${before}` : `Line ${after}`}
          {...numbers}
        />
      ) : (
        <span {...numbers} />
      )}
      <Text>
        {startsGap && <small className="gap">No test ran this</small>}
        {segments.map(({ text, colour, changed }, index) =>
          colour || changed ? (
            <span key={index} className={clsx(colour, changed && 'changed')}>
              {visible(text)}
            </span>
          ) : (
            visible(text)
          ),
        )}
        {cut ? <small>and {plural(cut, 'more character')}</small> : null}
        {unterminated && <small>no line break at the end</small>}
      </Text>
    </div>
  );
}

interface ExcerptProps {
  path: string;
  lines: DiffLine[];
  colour: Colourer;
  hrefOf(line: string): string | undefined;
}

const EXCERPT_LINES = 5;

/** A few lines of a file, outside the diff. With only one more than are in sight, none is folded. */
export function Excerpt({ path, lines, colour, hrefOf }: ExcerptProps): ReactNode {
  const rows = rowsOf(path, [lines], colour)
    .flat()
    .map((row) => <Line key={lineName(row)} row={row} href={hrefOf(lineName(row))} />);
  const folded = rows.length > EXCERPT_LINES + 1 ? rows.splice(EXCERPT_LINES) : [];
  return (
    <div className="diff-lines narrow overflow-hidden rounded-md border">
      {rows}
      {folded.length > 0 && (
        <details className="group/rest">
          <summary className="list-none bg-canvas px-2.5 py-0.5 font-sans text-muted -outline-offset-2 hover:text-ink group-open/rest:hidden print:hidden [&::-webkit-details-marker]:hidden">
            Show {folded.length} more lines
          </summary>
          {folded}
        </details>
      )}
    </div>
  );
}
