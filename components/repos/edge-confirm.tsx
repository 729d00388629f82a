'use client';

import { type ReactNode, useActionState } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { hrefs } from '@/components/ui/hrefs';
import type { EdgeRequest } from '@/lib/engine/graph/edge-rules';
import { changeEdge } from './edge-actions';

interface ConfirmProps {
  repo: string;
  request: EdgeRequest;
  /** Undefined when the preview is a refusal. */
  effect: string | undefined;
}

export function EdgeConfirm({ repo, request, effect }: ConfirmProps): ReactNode {
  const [error, submit, pending] = useActionState(changeEdge, null);
  const { action, from, to, couple, replace } = request;
  return (
    <form action={submit} className="flex flex-col gap-3">
      {error &&
        (effect ? (
          <ErrorState error={error} />
        ) : (
          <p role="status">The descriptor changed after your preview, so nothing was written.</p>
        ))}
      <HiddenFields values={{ repo, action, from, to, couple: String(couple), replace: String(replace), effect }} />
      <div className="flex gap-2">
        {effect && (
          <Button type="submit" variant={action === 'add' ? 'primary' : 'danger'} disabled={pending}>
            {action === 'add' ? 'Add' : 'Remove'} the {couple ? 'coupling' : 'edge'}
          </Button>
        )}
        <ButtonLink href={hrefs.repo(repo, {}, 'edges')} variant="ghost">
          Cancel
        </ButtonLink>
      </div>
    </form>
  );
}
