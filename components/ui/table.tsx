import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

interface TableProps {
  /** Names the table for a screen reader. */
  label: string;
  /** The `Th` cells. */
  head: ReactNode;
  children: ReactNode;
}

/** Scrolls sideways inside its frame when the screen is too narrow. */
export function Table({ label, head, children }: TableProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <div tabIndex={0} className="relative min-w-0 overflow-x-auto rounded-lg border bg-surface print:overflow-visible">
      <table aria-label={label} className="w-full border-collapse text-left">
        <thead className="border-b bg-canvas">
          <tr>{head}</tr>
        </thead>
        <tbody className="divide-y">{children}</tbody>
      </table>
    </div>
  );
}

export function Tr({ className, ...props }: ComponentProps<'tr'>): ReactNode {
  return <tr {...props} className={clsx('target:bg-accent-soft hover:bg-canvas', className)} />;
}

interface CellOptions {
  numeric?: boolean;
  /** Left out on a phone. Set it on the column's `Th` and on each `Td`. */
  secondary?: boolean;
}

const cell = ({ numeric, secondary }: CellOptions): string =>
  clsx('px-3 first:pl-3.5 last:pr-3.5', numeric && 'text-right tabular-nums', secondary && 'max-sm:hidden');

export function Th({ numeric, secondary, className, ...props }: ComponentProps<'th'> & CellOptions): ReactNode {
  const look = 'whitespace-nowrap py-2 font-medium text-faint text-xs';
  return <th scope="col" {...props} className={clsx(cell({ numeric, secondary }), look, className)} />;
}

export function Td({ numeric, secondary, className, ...props }: ComponentProps<'td'> & CellOptions): ReactNode {
  return <td {...props} className={clsx(cell({ numeric, secondary }), 'py-2.5 align-top', className)} />;
}
