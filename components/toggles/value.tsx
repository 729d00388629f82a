import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import { TONE_SURFACE, TONE_TEXT } from '@/components/ui/tone';
import { NOT_ENFORCED, WHY_NOT_ENFORCED } from '@/lib/engine/toggles/not-enforced';
import type { Setting } from '@/lib/engine/toggles/resolve';
import type { RecordedChoice } from '@/lib/operations/toggles/choices';

const VALUE_STYLES = {
  chosen: [TONE_SURFACE.accent, TONE_TEXT.accent, 'font-medium'],
  pending: [TONE_SURFACE.warn, TONE_TEXT.warn, 'border-dashed font-medium'],
  plain: [TONE_SURFACE.neutral, TONE_TEXT.neutral],
  shadowed: [TONE_SURFACE.neutral, TONE_TEXT.neutral, 'line-through'],
};

export function Value({
  value,
  variant = 'plain',
}: {
  value: string | null;
  variant?: keyof typeof VALUE_STYLES;
}): ReactNode {
  if (value === null) return <span className="text-faint">no value</span>;
  return (
    <code
      className={clsx(
        'wrap-anywhere inline-block w-fit max-w-full shrink-0 rounded border px-1.5 py-px align-top font-mono text-xs',
        VALUE_STYLES[variant],
      )}
    >
      {value || '(empty)'}
    </code>
  );
}

export function NotEnforced({ enforced }: { enforced?: boolean | null | undefined }): ReactNode {
  if (enforced !== false) return null;
  return (
    <span title={WHY_NOT_ENFORCED} className="block font-normal text-faint text-xs italic">
      {NOT_ENFORCED}
    </span>
  );
}

const IN_FILES = ['repo', 'scope', 'workspace'];

/** "repo orders · team". `own` names a choice that is not the team's. */
export function layerWords(
  { layer, source, team, name }: Pick<Setting, 'layer' | 'source' | 'team'> & { name?: string | null },
  own = 'this machine',
): string {
  if (layer === 'task' && name) return `task ${name}`;
  return IN_FILES.includes(layer) ? `${source} · ${team ? 'team' : own}` : source;
}

export function Author({ by }: Pick<RecordedChoice, 'by'>): ReactNode {
  if (!by) return 'author not recorded';
  return (
    <>
      {by.who}, <Time at={by.when} />
    </>
  );
}

const BARS = { low: 1, medium: 2, high: 3 };

export function Risk({ risk }: { risk: keyof typeof BARS }): ReactNode {
  return (
    <span className="inline-flex items-baseline gap-1.5 whitespace-nowrap text-faint text-xs">
      <span aria-hidden className="inline-flex items-baseline gap-px">
        {['h-1', 'h-1.75', 'h-2.5'].map((height, at) => (
          <span key={height} className={clsx('w-0.75 rounded-xs', height, at < BARS[risk] ? 'bg-muted' : 'bg-line')} />
        ))}
      </span>
      {risk} risk
    </span>
  );
}
