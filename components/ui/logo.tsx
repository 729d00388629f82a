import type { ReactNode } from 'react';

export function Logo({ size = 22 }: { size?: number }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" width={size} height={size} role="img" aria-label="deck" className="shrink-0">
      <rect width="24" height="24" rx="6" className="fill-accent" />
      <path d="M6.5 7.5h5M6.5 12h8M6.5 16.5h11" strokeWidth="2.4" strokeLinecap="round" className="stroke-on-accent" />
    </svg>
  );
}
