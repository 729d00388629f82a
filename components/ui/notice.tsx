import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { TONE_SURFACE, TONE_TEXT, type Tone } from './tone';

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
  /** The code of the error that it stands for. */
  error?: string;
}

export function Notice({ tone = 'neutral', title, action, children, error }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'note'}
      data-error={error}
      className={clsx('flex flex-wrap items-start gap-2.5 rounded-lg border px-3.5 py-2.5', TONE_SURFACE[tone])}
    >
      <Icon size={15} aria-hidden className={clsx('mt-0.5', TONE_TEXT[tone])} />
      <div className="flex min-w-0 flex-1 basis-48 flex-col gap-0.5">
        {title && <p className="font-medium">{title}</p>}
        {children && <div className="text-muted">{children}</div>}
      </div>
      {action}
    </div>
  );
}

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
