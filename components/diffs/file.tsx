import clsx from 'clsx';
import { ChevronDown, ExternalLink, FoldVertical, UnfoldVertical } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Link, TextLink } from '@/components/ui/link';
import { STATUSES } from '@/components/ui/status';
import { TONE_TEXT } from '@/components/ui/tone';
import { forgeLineUrl } from '@/lib/engine/diffs/forge-links';
import type { FileView } from '@/lib/engine/diffs/view';
import { groupBy, listOf, plural } from '@/lib/system/words';
import { type DiffAddress, fileAnchor, fileHref, lineHref, lineName, SELECTED } from './address';
import { type Entry, type Finding, foldOf, hasLines, type Shown } from './layout';
import { Line } from './lines';
import { FileIcon, FindingIcon, GapIcon, Size } from './marks';
import { rowsOf } from './rows';
import type { Colourer } from './syntax';
import { visible } from './visible';

const FINDINGS_IN_SIGHT = 20;
const ICON_LINK = 'grid size-6 place-items-center rounded text-faint hover:bg-ink/5 hover:text-ink print:hidden';
const REMARK = 'wrap-anywhere px-3 py-2 text-muted';

interface FileProps {
  entry: Entry;
  /** Undefined where it is folded, or has no lines. */
  shown: Shown | undefined;
  address: DiffAddress;
  isSelected: boolean;
  colour: Colourer;
}

export function FileDiff(props: FileProps): ReactNode {
  const { entry, shown, address, isSelected } = props;
  const { key, file, checkout } = entry;
  const names = new Set(shown?.hunks.flatMap(({ lines }) => lines.map(lineName)));
  const line = isSelected && names.has(address.line ?? '') ? address.line : undefined;
  const findings = entry.findings.slice(0, FINDINGS_IN_SIGHT);
  const unplaced = findings.filter((finding) => !names.has(finding.line ?? ''));
  const remark =
    checkout.source === 'stored' && (shown ? shown.note : file.omitted && `Its lines are not shown: ${file.omitted}.`);
  const isFolded = hasLines(entry) && !shown;
  const hasBody = Boolean(remark || isFolded || shown || unplaced.length > 0);
  return (
    <article
      id={fileAnchor(key)}
      aria-label={key}
      data-file
      className="group/file relative rounded-lg border bg-surface"
    >
      {isSelected && !line && <span id={SELECTED} className="absolute top-0" />}
      <header
        className={clsx(
          'top-(--sticky-top) z-10 flex min-h-9 flex-wrap items-center gap-x-3 gap-y-0.5 rounded-lg bg-canvas py-1 pr-1.5 pl-1.5 print:static print:break-after-avoid',
          hasBody && 'sticky not-has-checked:rounded-b-none not-has-checked:border-b',
        )}
      >
        <div className="flex min-w-0 flex-1 basis-56 items-center gap-1.5">
          {hasBody ? (
            <label
              className={clsx(ICON_LINK, 'relative shrink-0 cursor-pointer outline-accent has-focus-visible:outline-2')}
            >
              <input type="checkbox" aria-label={`Fold ${key}`} className="peer sr-only" />
              <ChevronDown size={14} aria-hidden className="peer-checked:-rotate-90" />
            </label>
          ) : (
            <span className="w-6 shrink-0 print:hidden" />
          )}
          <FileIcon status={file.status} />
          <h4 className="wrap-anywhere min-w-0 font-mono text-xs">
            {file.renamed_from && <span className="text-faint">{visible(file.renamed_from)} → </span>}
            <Link href={lineHref(address.place, key, null, address.since)} className="rounded-xs hover:underline">
              <span className="text-muted">{visible(file.path.slice(0, file.path.lastIndexOf('/') + 1))}</span>
              <span className="font-semibold">{visible(file.path.slice(file.path.lastIndexOf('/') + 1))}</span>
            </Link>
          </h4>
          <Size {...file} className="ml-1" />
        </div>
        <div className="ml-auto flex min-w-0 flex-wrap items-center justify-end gap-x-3 text-faint text-xs">
          {file.reverted && <Badge>No longer changed</Badge>}
          {file.mode && <span>{describeMode(file.mode)}</span>}
          <Coverage coverage={file.coverage} />
          {file.owners.length > 0 && (
            <span title={`Owned by ${file.owners.join(', ')}`} className="wrap-anywhere max-sm:hidden">
              <span className="sr-only">Owned by </span>
              {listOf(file.owners, 2)}
            </span>
          )}
          <span className="flex">
            {shown && (shown.has_more || shown.isWhole) && <WholeLink {...props} isWhole={shown.isWhole} />}
            {file.url && (
              <a
                href={line && Number(line) > 0 ? forgeLineUrl(file.url, Number(line)) : file.url}
                rel="noreferrer"
                aria-label={`Open ${key} on its forge`}
                title="Open it on its forge"
                className={ICON_LINK}
              >
                <ExternalLink size={13} aria-hidden />
              </a>
            )}
          </span>
        </div>
      </header>
      <div className="overflow-hidden rounded-b-lg not-print:group-has-checked/file:hidden">
        {unplaced.map((finding, index) => (
          <FindingNote key={index} {...finding} isPlaced={false} />
        ))}
        {entry.findings.length > findings.length && (
          <p className={REMARK}>This file has {plural(entry.findings.length - findings.length, 'more finding')}.</p>
        )}
        {remark && <p className={REMARK}>{remark}</p>}
        {isFolded && (
          <p className={REMARK}>
            {foldOf(entry) ?? 'This page has no room for its lines.'}{' '}
            <TextLink href={fileHref(address, key)} scroll={false} className="print:hidden">
              Show {plural(file.added + file.removed, 'changed line')}
            </TextLink>
          </p>
        )}
        {shown && <Hunks {...props} shown={shown} line={line} findings={findings} />}
      </div>
    </article>
  );
}

function WholeLink({ entry: { key }, address, isWhole }: FileProps & { isWhole: boolean }): ReactNode {
  const [Icon, label] = isWhole ? [FoldVertical, 'Show only the changes'] : [UnfoldVertical, 'Show the whole file'];
  const href = fileHref(address, key, { whole: !isWhole });
  return (
    <Link href={href} scroll={isWhole} aria-label={label} title={label} className={ICON_LINK}>
      <Icon size={13} aria-hidden />
    </Link>
  );
}

function describeMode({ before, after }: NonNullable<FileView['mode']>): string {
  if (before === '100644' && after === '100755') return 'now executable';
  return before === '100755' && after === '100644' ? 'no longer executable' : `mode ${before} → ${after}`;
}

function Coverage({ coverage }: Pick<FileView, 'coverage'>): ReactNode {
  if (coverage?.state === 'unknown') return <span title="No coverage report has this file.">coverage unknown</span>;
  const [covered, missed] = [coverage?.covered.length ?? 0, coverage?.missed.length ?? 0];
  if (covered + missed === 0) return null;
  return (
    <span className={clsx('inline-flex items-center gap-1 tabular-nums', missed > 0 && 'text-warn')}>
      {missed > 0 && <GapIcon />}
      tests ran {covered} of {plural(covered + missed, 'added line')}
    </span>
  );
}

function Hunks(props: FileProps & { shown: Shown; line: string | undefined; findings: Finding[] }): ReactNode {
  const { entry, shown, address, colour, line, findings } = props;
  const { key, file } = entry;
  const [covered, missed] = [new Set(file.coverage?.covered), new Set(file.coverage?.missed)];
  const byLine = groupBy(findings, (finding) => finding.line);
  const hunks = rowsOf(
    file.path,
    shown.hunks.map(({ lines }) => lines),
    colour,
  );
  const part = (label: string, to: string | undefined): ReactNode =>
    to && (
      <p className={clsx(REMARK, 'bg-canvas font-sans')}>
        <TextLink href={fileHref(address, key, { whole: shown.isWhole, line: to })}>{label}</TextLink>
      </p>
    );
  return (
    <div className="diff-lines">
      {part('Show the lines before these', shown.earlier)}
      {hunks.map((rows, index) => {
        const isAtTop = (rows[0]?.after ?? rows[0]?.before) === 1 && index === 0;
        return (
          <Fragment key={index}>
            {!isAtTop && <p className="diff-gap">{visible(shown.hunks[index]?.heading ?? '')}</p>}
            {rows.map((row) => {
              const [name, number] = [lineName(row), row.before === null ? (row.after ?? 0) : 0];
              return (
                <Fragment key={name}>
                  <Line
                    row={row}
                    href={lineHref(address.place, key, name, address.since)}
                    selected={name === line}
                    coverage={missed.has(number) ? 'missed' : covered.has(number) ? 'covered' : undefined}
                    startsGap={missed.has(number) && !missed.has(number - 1)}
                  />
                  {byLine.get(name)?.map((finding, at) => (
                    <FindingNote key={at} {...finding} isPlaced />
                  ))}
                </Fragment>
              );
            })}
          </Fragment>
        );
      })}
      {part('Show the lines after these', shown.later)}
    </div>
  );
}

function FindingNote({ status, label, text, detail, line, isPlaced }: Finding & { isPlaced: boolean }): ReactNode {
  const tone = status === 'note' ? 'neutral' : STATUSES[status].tone;
  return (
    <div
      role="note"
      className={clsx(
        'flex gap-2 border-b bg-surface px-3 py-2 font-sans text-sm print:break-inside-avoid',
        isPlaced && 'border-t last:border-b-0 [[role=note]+&]:border-t-0 sm:pl-[calc(var(--gutter)+0.375rem)]',
      )}
    >
      <span className="pt-0.75">
        <FindingIcon status={status} />
      </span>
      <div className="wrap-anywhere min-w-0">
        <p>
          <span className={clsx('mr-1 font-medium', TONE_TEXT[tone])}>{label}</span> {visible(text)}
          {!isPlaced && Number(line) > 0 && <span className="text-faint"> Line {line}.</span>}
        </p>
        {detail && (
          <pre className="line-clamp-6 whitespace-pre-wrap font-mono text-muted text-xs leading-5">{detail}</pre>
        )}
      </div>
    </div>
  );
}
