import clsx from 'clsx';
import { CircleDashed, Info, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { StatusIcon } from '@/components/ui/status';
import type { FileView } from '@/lib/engine/diffs/view';
import type { Finding } from './layout';

const FILE_STATUSES = {
  added: { Icon: SquarePlus, tone: 'text-good' },
  modified: { Icon: SquareDot, tone: 'text-faint' },
  removed: { Icon: SquareMinus, tone: 'text-bad' },
  renamed: { Icon: SquareArrowRight, tone: 'text-accent' },
};

export function FileIcon({ status }: Pick<FileView, 'status'>): ReactNode {
  const { Icon, tone } = FILE_STATUSES[status];
  return <Icon size={14} role="img" aria-label={status} className={tone} />;
}

export function FindingIcon({ status, size = 14 }: Pick<Finding, 'status'> & { size?: number }): ReactNode {
  if (status === 'note') return <Info size={size} aria-hidden className="text-faint" />;
  return <StatusIcon status={status} size={size} />;
}

export function GapIcon({ size = 12 }: { size?: number }): ReactNode {
  return <CircleDashed size={size} aria-hidden className="text-warn" />;
}

interface SizeProps {
  added: number;
  removed: number;
  className?: string;
}

export function Size({ added, removed, className }: SizeProps): ReactNode {
  if (added + removed === 0) return null;
  return (
    <span className={clsx('whitespace-nowrap text-xs tabular-nums', className)}>
      {added > 0 && <span className="text-good">+{added}</span>}{' '}
      {removed > 0 && <span className="text-bad">−{removed}</span>}
    </span>
  );
}

export const sizeOf = (parts: readonly SizeProps[]): SizeProps => ({
  added: parts.reduce((sum, { added }) => sum + added, 0),
  removed: parts.reduce((sum, { removed }) => sum + removed, 0),
});
