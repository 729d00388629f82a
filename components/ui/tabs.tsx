import type { ReactNode } from 'react';
import { Link } from './link';

export interface Tab {
  label: ReactNode;
  href: string;
  current: boolean;
  count?: number;
}

/** Views or filters of one page. Each is a link, so each has an address. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  return (
    <nav
      aria-label={label}
      className="flex w-fit max-w-full flex-wrap gap-px rounded-lg border bg-subtle p-0.5 print:hidden"
    >
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          scroll={false}
          aria-current={tab.current ? 'true' : undefined}
          className="flex h-7.5 shrink-0 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted -outline-offset-1 hover:text-ink aria-[current]:bg-surface aria-[current]:text-ink aria-[current]:shadow-xs aria-[current]:ring-1 aria-[current]:ring-line sm:h-6.5"
        >
          {tab.label}
          {tab.count !== undefined && <span className="text-faint text-xs tabular-nums">{tab.count}</span>}
        </Link>
      ))}
    </nav>
  );
}
