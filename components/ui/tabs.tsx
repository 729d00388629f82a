import { Check, ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from './button';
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

/** Like `Tabs`, for more choices than fit in a row. A disclosure, so it opens without a script; a click outside closes it. */
export function LinkMenu({ label, choices }: { label: string; choices: Tab[] }): ReactNode {
  const chosen = choices.find(({ current }) => current);
  return (
    <details key={chosen?.href} className="group relative print:hidden">
      <summary
        className={`${buttonClass()} list-none before:inset-0 before:z-10 before:cursor-default group-open:before:fixed [&::-webkit-details-marker]:hidden`}
      >
        <span className="text-faint">{label}</span>
        <span className="max-w-32 truncate">{chosen?.label}</span>
        <ChevronDown size={13} aria-hidden className="text-faint" />
      </summary>
      <nav
        aria-label={label}
        className="absolute right-0 z-20 mt-1 flex max-h-80 w-64 flex-col overflow-y-auto rounded-lg border bg-surface p-1 shadow-lg"
      >
        {choices.map((choice) => (
          <Link
            key={choice.href}
            href={choice.href}
            scroll={false}
            aria-current={choice.current ? 'true' : undefined}
            className="flex items-center gap-2 rounded-md px-2 py-1.5 -outline-offset-2 hover:bg-subtle"
          >
            <Check size={13} aria-hidden className={choice.current ? 'text-accent' : 'invisible'} />
            <span className="wrap-anywhere flex-1">{choice.label}</span>
            {choice.count !== undefined && <span className="text-faint text-xs tabular-nums">{choice.count}</span>}
          </Link>
        ))}
      </nav>
    </details>
  );
}
