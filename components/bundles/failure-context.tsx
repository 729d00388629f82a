import clsx from 'clsx';
import type { ReactNode } from 'react';
import { describeShared } from '@/lib/engine/bundles/places';
import type { CheckState } from '@/lib/engine/bundles/schema';
import { BASE_WORDS } from '@/lib/engine/bundles/words';
import { listOf, unique } from '@/lib/system/words';

/** What a lead should know of a failure before waiving it: what the base gave, its links, and whose run it was. */
export function FailureContext({ check }: { check: CheckState | undefined }): ReactNode {
  if (check?.status !== 'failed') return null;
  const { on_base, stage, shared } = check;
  const linked = listOf(unique(stage?.links.map(({ name }) => name) ?? []));
  if (!on_base && !linked && !shared) return null;
  return (
    <p className="wrap-anywhere text-muted">
      {on_base && (
        <span className={clsx('font-medium', on_base === 'failed' ? 'text-warn' : 'text-ink')}>
          {BASE_WORDS[on_base]}{' '}
        </span>
      )}
      {linked && `It ran linked to ${linked}, in place of what is published. `}
      {shared && `${describeShared(check)}, on the same inputs.`}
    </p>
  );
}
