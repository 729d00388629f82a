import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from './button';

interface PaginationProps {
  /** From 1. */
  page: number;
  pageSize: number;
  total: number;
  hrefOf(page: number): string;
}

export function Pagination({ page, pageSize, total, hrefOf }: PaginationProps): ReactNode {
  const last = Math.max(1, Math.ceil(total / pageSize));
  if (last === 1 && page === 1) return null;
  const range = `${(page - 1) * pageSize + 1}–${Math.min(total, page * pageSize)} of ${total}`;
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
