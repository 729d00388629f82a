'use client';

import { Menu, X } from 'lucide-react';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { type NavigationEntry, PAGES } from './pages';

function isCurrent({ href, also = [] }: NavigationEntry, pathname: string): boolean {
  return [href, ...also].some((base) => pathname === base || pathname.startsWith(`${base}/`));
}

export function Navigation(): ReactNode {
  const pathname = usePathname();
  return (
    <nav aria-label="Pages" className="flex flex-col gap-px">
      {PAGES.map((page) => (
        <Link
          key={page.href}
          href={page.href}
          aria-current={isCurrent(page, pathname) ? 'page' : undefined}
          className="group flex h-11 items-center gap-2.5 rounded-md px-2 font-medium text-base text-muted hover:bg-ink/4 hover:text-ink aria-[current]:bg-ink/7 aria-[current]:text-ink lg:h-8 lg:text-sm"
        >
          <page.icon size={16} aria-hidden className="text-faint group-aria-[current]:text-accent" />
          {page.label}
        </Link>
      ))}
    </nav>
  );
}

/** A disclosure, so it opens without a script. The key closes it again on the next page. */
export function PhoneMenu({ children }: { children: ReactNode }): ReactNode {
  return (
    <details key={usePathname()} className="group/menu">
      <summary className="flex h-10 list-none items-center gap-2 rounded-md px-2 font-medium text-muted [&::-webkit-details-marker]:hidden">
        Menu
        <Menu size={18} aria-hidden className="group-open/menu:hidden" />
        <X size={18} aria-hidden className="hidden group-open/menu:block" />
      </summary>
      <div className="absolute inset-x-0 top-full flex max-h-[calc(100dvh-3rem)] flex-col gap-3 overflow-y-auto border-y bg-canvas p-3 shadow-lg">
        {children}
      </div>
    </details>
  );
}
