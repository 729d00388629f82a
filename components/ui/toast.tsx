import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

/** For an answer that has no place beside what was pressed. */
export function Toast({ children }: { children: ReactNode }): ReactNode {
  return (
    <div
      role="status"
      className="fixed right-4 bottom-4 z-50 w-md max-w-[calc(100vw-2rem)] rounded-lg shadow-lg print:hidden"
    >
      {children}
    </div>
  );
}

export function Dismiss({ onClick }: { onClick(): void }): ReactNode {
  return (
    <Button variant="ghost" size="small" aria-label="Dismiss" className="needs-script -my-1" onClick={onClick}>
      <X size={14} aria-hidden />
    </Button>
  );
}
