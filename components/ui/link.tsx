import clsx from 'clsx';
import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

export type LinkProps = ComponentProps<typeof NextLink>;

/** Unstyled. Never prefetches: every page is computed on request, and a table can hold hundreds of links. */
export function Link(props: LinkProps): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}

/** A link in a sentence. `quiet` suits the name that leads a row, where position already says it is a link. */
export function TextLink({ quiet = false, className, ...props }: LinkProps & { quiet?: boolean }): ReactNode {
  const look = quiet
    ? 'font-medium hover:underline'
    : 'text-accent underline decoration-accent/35 hover:decoration-accent';
  return <Link {...props} className={clsx('rounded-xs underline-offset-3', look, className)} />;
}
