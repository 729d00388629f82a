'use client';

import clsx from 'clsx';
import NextLink, { useLinkStatus } from 'next/link';
import { type ComponentProps, createContext, type ReactNode, use } from 'react';

export type LinkProps = ComponentProps<typeof NextLink>;

const IsOutside = createContext(false);

/** For a reader who cannot open the dashboard: inside it, a link to another page is plain text. */
export function Outside({ children }: { children: ReactNode }): ReactNode {
  return <IsOutside value>{children}</IsOutside>;
}

/** What says nothing without the dashboard, such as "See the log". It is left out `Outside`. */
export function InsideOnly({ children }: { children: ReactNode }): ReactNode {
  return use(IsOutside) ? null : children;
}

const useIsDead = (href: LinkProps['href']): boolean => use(IsOutside) && !/^[#?]/.test(String(href));

/** Unstyled. Never prefetches: every page is computed on request, and a table can hold hundreds of links. */
export function Link(props: LinkProps): ReactNode {
  const { className, title, children } = props;
  if (!useIsDead(props.href)) return <NextLink prefetch={false} {...props} />;
  return <span {...{ className, title }}>{children}</span>;
}

/** A link in a sentence. `quiet` suits the name that leads a row, where position already says it is a link. */
export function TextLink({ quiet = false, className, ...props }: LinkProps & { quiet?: boolean }): ReactNode {
  const look = quiet
    ? 'font-medium hover:underline'
    : 'text-accent underline decoration-accent/35 hover:decoration-accent';
  const plain = clsx(quiet && 'font-medium');
  return (
    <Link
      {...props}
      className={clsx('rounded-xs underline-offset-3', useIsDead(props.href) ? plain : look, className)}
    />
  );
}

/** A `TextLink` that is left out `Outside`. */
export function InsideLink(props: LinkProps): ReactNode {
  return use(IsOutside) ? null : <TextLink {...props} />;
}

/** Inside a link, it has `data-pending` from the click until the page is there. */
export function LinkPending(): ReactNode {
  return <span hidden data-pending={useLinkStatus().pending || undefined} />;
}
