import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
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
