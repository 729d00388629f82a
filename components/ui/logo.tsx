import type { ReactNode } from 'react';

export function Logo({ size = 22 }: { size?: number }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" width={size} height={size} role="img" aria-label="deck" className="shrink-0">
      <rect width="24" height="24" rx="6" className="fill-accent" />
      <path
        d="M12 5 19 9 12 13 5 9zM5 14.2l1.9-1.1 5.1 2.9 5.1-2.9 1.9 1.1-7 4z"
        strokeLinejoin="round"
        className="fill-on-accent stroke-on-accent"
        strokeWidth="0.6"
      />
    </svg>
  );
}
