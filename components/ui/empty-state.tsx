import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Command } from './command';

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  /** What fills this place. */
  children?: ReactNode;
  /** The command that does it. */
  command?: string;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, command, action }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center gap-3 rounded-lg border border-line-strong border-dashed px-5 py-12 text-center">
      {Icon && (
        <span className="grid size-10 place-items-center rounded-lg border bg-subtle text-muted">
          <Icon size={18} aria-hidden />
        </span>
      )}
      <div className="flex w-full max-w-md flex-col gap-1">
        <p className="font-semibold text-base">{title}</p>
        {children && <div className="text-muted">{children}</div>}
      </div>
      {command && <Command>{command}</Command>}
      {action}
    </div>
  );
}
