import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import { Link, type LinkProps } from './link';

const VARIANTS = {
  primary: 'border-transparent bg-accent text-on-accent hover:bg-accent/90',
  secondary: 'border-line-strong bg-surface text-ink shadow-xs hover:bg-subtle',
  ghost: 'border-transparent text-muted hover:bg-ink/5 hover:text-ink',
  danger: 'border-bad/40 bg-surface text-bad hover:bg-bad-soft',
};

const SIZES = { regular: 'h-9 px-3 sm:h-8', small: 'h-7 px-2 text-xs', icon: 'size-9 sm:size-8' };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

export function buttonClass({ variant = 'secondary', size = 'regular' }: Look = {}): string {
  const shape =
    'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium transition-colors disabled:opacity-50 aria-disabled:opacity-50';
  return clsx(shape, VARIANTS[variant], SIZES[size]);
}

export function Button({ variant, size, className, ...props }: ComponentProps<'button'> & Look): ReactNode {
  return <button type="button" {...props} className={clsx(buttonClass({ variant, size }), className)} />;
}

export function ButtonLink({ variant, size, className, ...props }: LinkProps & Look): ReactNode {
  return <Link {...props} className={clsx(buttonClass({ variant, size }), className)} />;
}

export function CancelLink({ href }: { href: string }): ReactNode {
  return (
    <ButtonLink href={href} variant="ghost">
      Cancel
    </ButtonLink>
  );
}

/** Ends a form of filters. `clear` is the address without them, while any is set. */
export function FilterButtons({ clear }: { clear: string | null }): ReactNode {
  return (
    <>
      <Button type="submit">Filter</Button>
      {clear && (
        <ButtonLink href={clear} variant="ghost">
          Clear
        </ButtonLink>
      )}
    </>
  );
}
