import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';

/** The column that a page's header and sections stand in. */
export function Page({ wide = false, children }: { wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div
      className={clsx('mx-auto flex flex-col gap-6 px-4 pt-5 pb-16 sm:px-8 sm:pt-7 print:p-0', !wide && 'max-w-6xl')}
    >
      {children}
    </div>
  );
}

interface PageHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  /** The pages above this one. */
  trail?: { label: string; href: string }[];
  /** Stands beside the title: a status or badges. */
  marks?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, description, trail, marks, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="flex min-w-0 flex-col gap-1">
        {trail && (
          <nav aria-label="Breadcrumb" className="flex flex-wrap items-center gap-1 text-faint print:hidden">
            {trail.map(({ label, href }) => (
              <span key={href} className="flex items-center gap-1">
                <Link href={href} className="wrap-anywhere hover:text-ink">
                  {label}
                </Link>
                <ChevronRight size={12} aria-hidden />
              </span>
            ))}
          </nav>
        )}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h1 className="wrap-anywhere font-semibold text-xl tracking-tight">{title}</h1>
          {marks}
        </div>
        {description && <div className="max-w-3xl text-muted">{description}</div>}
      </div>
      {actions && <div className="flex min-w-0 max-w-full flex-wrap items-center gap-2 print:hidden">{actions}</div>}
    </div>
  );
}
