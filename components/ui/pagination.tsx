import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from './button';

interface PaginationProps {
  /** From 1. */
  page: number;
  /** Or the size of each page, where they differ. */
  pageSize: number | number[];
  total: number;
  hrefOf(page: number): string;
}

export function Pagination({ page, pageSize, total, hrefOf }: PaginationProps): ReactNode {
  const last = Math.max(1, Array.isArray(pageSize) ? pageSize.length : Math.ceil(total / pageSize));
  if (last === 1 && page === 1) return null;
  const upTo = (pages: number): number =>
    Array.isArray(pageSize) ? pageSize.slice(0, pages).reduce((sum, size) => sum + size, 0) : pages * pageSize;
  const range = `${upTo(page - 1) + 1}–${Math.min(total, upTo(page))} of ${total}`;
  return (
    <nav aria-label="Pagination" className="flex items-center gap-2">
      <p className="mr-auto text-muted tabular-nums">{page > last ? `Past the last of ${total}` : range}</p>
      {page > 1 && (
        <ButtonLink href={hrefOf(Math.min(page - 1, last))} rel="prev" size="small" className="print:hidden">
          <ChevronLeft size={13} aria-hidden /> Previous
        </ButtonLink>
      )}
      {page < last && (
        <ButtonLink href={hrefOf(page + 1)} rel="next" size="small" className="print:hidden">
          Next <ChevronRight size={13} aria-hidden />
        </ButtonLink>
      )}
    </nav>
  );
}

interface CursorPaginationProps {
  /** The cursor of this page, and that of the one after it. */
  before: string | undefined;
  next: number | null;
  hrefOf(before?: number): string;
}

/** For a list that is read from its newest end, and has no total. */
export function CursorPagination({ before, next, hrefOf }: CursorPaginationProps): ReactNode {
  if (!before && !next) return null;
  return (
    <nav aria-label="Pagination" className="flex justify-end gap-2 print:hidden">
      {before && (
        <ButtonLink href={hrefOf()} size="small">
          Newest
        </ButtonLink>
      )}
      {next && (
        <ButtonLink href={hrefOf(next)} rel="next" size="small">
          Older
          <ChevronRight size={13} aria-hidden />
        </ButtonLink>
      )}
    </nav>
  );
}
