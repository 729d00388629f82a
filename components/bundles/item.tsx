import type { ReactNode } from 'react';
import { fileKey, lineHref } from '@/components/diffs/address';
import { visible } from '@/components/diffs/visible';
import { Link } from '@/components/ui/link';
import { More } from '@/components/ui/section';
import { checkoutsOf, type Reading } from './reading';

/** A row of the first screen: what kind of thing it is, then the thing. */
export function Item({ mark, children }: { mark: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="grid gap-x-3 gap-y-1 px-4 py-2.5 sm:grid-cols-[8.5rem_minmax(0,1fr)] print:break-inside-auto">
      <div className="*:whitespace-normal">{mark}</div>
      <div className="wrap-anywhere flex min-w-0 flex-col gap-1.5">{children}</div>
    </li>
  );
}

export function FoldedItem({ mark, label, children }: Record<'mark' | 'label' | 'children', ReactNode>): ReactNode {
  return (
    <Item mark={mark}>
      <div className="-my-0.5 print:-mt-2">
        <More label={<span className="font-normal">{label}</span>}>{children}</More>
      </div>
    </Item>
  );
}

interface FileLinkProps {
  /** Null for a file that the task left alone. */
  checkout: string | null;
  file: string;
  line?: string | number | null | undefined;
  reading: Reading;
}

/** A file and its line, which lead into the diff where the reader has one. */
export function FileLink({ checkout, file, line, reading }: FileLinkProps): ReactNode {
  const name = checkout !== null && reading.bundle.review.diffs.length > 1 ? fileKey(checkout, file) : file;
  const text = visible(Number(line) > 0 ? `${name}:${line}` : name);
  const look = 'wrap-anywhere font-mono text-muted text-xs';
  if (checkout === null || checkoutsOf(reading).length === 0) return <span className={look}>{text}</span>;
  return (
    <Link
      href={lineHref(reading.place, fileKey(checkout, file), line)}
      className={`${look} rounded-xs underline decoration-line-strong underline-offset-3 hover:text-accent`}
    >
      {text}
    </Link>
  );
}
