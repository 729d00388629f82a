'use client';

import { type ReactNode, useActionState } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { hrefs } from '@/components/ui/hrefs';
import { Notice } from '@/components/ui/notice';
import { approve } from './actions';

export function ApprovalForm({
  request,
  children,
}: {
  request: Record<string, string>;
  children: ReactNode;
}): ReactNode {
  const [result, action, pending] = useActionState(approve, null);
  if (result?.ok) {
    return (
      <Notice tone="good" title="Approved">
        Go back to the terminal. You can revoke its token in Settings.
      </Notice>
    );
  }
  return (
    <form action={action} className="flex flex-col gap-4">
      {children}
      <HiddenFields values={request} />
      {result && <ErrorState error={result.error} />}
      <div className="grid grid-cols-2 gap-2">
        <ButtonLink href={hrefs.home()}>That was not me</ButtonLink>
        <Button type="submit" variant="primary" disabled={pending}>
          Approve
        </Button>
      </div>
    </form>
  );
}
