import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { Children, type ReactNode, useId } from 'react';

interface SectionProps {
  title: ReactNode;
  /** The fragment that links to this section. */
  id?: string;
  count?: number;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, id, count, description, actions, children }: SectionProps): ReactNode {
  const headingId = useId();
  return (
    <section id={id} aria-labelledby={headingId} className="flex min-w-0 flex-col gap-2.5">
      <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-1">
        <div className="min-w-0">
          <div className="flex items-baseline gap-2">
            <h2 id={headingId} className="wrap-anywhere font-semibold text-base tracking-tight">
              {title}
            </h2>
            {count !== undefined && <span className="text-faint tabular-nums">{count}</span>}
          </div>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2 print:hidden">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

interface CardProps {
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ flush = false, className, children }: CardProps): ReactNode {
  return (
    <div className={clsx('min-w-0 rounded-lg border bg-surface', flush ? 'overflow-hidden' : 'p-4', className)}>
      {children}
    </div>
  );
}

interface RowsProps {
  ordered?: boolean;
  /** What to say in place of a list with no row. Without it, nothing is drawn. */
  empty?: ReactNode;
  children: ReactNode;
}

/** Rows in a card. Unlike a table's, they wrap on a phone. */
export function Rows({ ordered = false, empty, children }: RowsProps): ReactNode {
  if (Children.toArray(children).length === 0) return empty && <EmptyLine>{empty}</EmptyLine>;
  const List = ordered ? 'ol' : 'ul';
  return <List className="min-w-0 divide-y rounded-lg border bg-surface">{children}</List>;
}

/** A section that is one list, with the count of its rows. With no row and no `empty`, it is left out. */
export function ListSection({ empty, children, ...heading }: SectionProps & Pick<RowsProps, 'empty'>): ReactNode {
  const count = Children.toArray(children).length;
  if (count === 0 && !empty) return null;
  return (
    <Section {...heading} count={count}>
      <Rows empty={empty}>{children}</Rows>
    </Section>
  );
}

/** One line for an empty section of a page that has other things to show. */
export function EmptyLine({ children }: { children: ReactNode }): ReactNode {
  return <p className="rounded-lg border border-line-strong border-dashed px-3.5 py-2.5 text-muted">{children}</p>;
}

export function Row({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return <li className={clsx('flex flex-wrap items-center gap-x-3 gap-y-1 px-3.5 py-2.5', className)}>{children}</li>;
}

/** Labelled values, side by side. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="flex flex-wrap gap-x-10 gap-y-3 rounded-lg border bg-surface px-4 py-3">{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-0.5">
      <dt className="text-faint text-xs">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </div>
  );
}

/** Detail that stays folded until it is asked for. Paper shows it all. */
export function More({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <details className="group/more min-w-0">
      <summary className="flex w-fit list-none items-center gap-1 rounded py-0.5 font-medium text-muted hover:text-ink print:hidden [&::-webkit-details-marker]:hidden">
        <ChevronRight size={13} aria-hidden className="transition-transform group-open/more:rotate-90" />
        {label}
      </summary>
      <div className="mt-2">{children}</div>
    </details>
  );
}
