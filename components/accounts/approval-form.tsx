'use client';

import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { useOperationForm } from '@/components/ui/use-form';
import type { approveLogin } from '@/lib/operations/accounts/terminal-login';
import { hrefs } from '@/lib/text/hrefs';

export function ApprovalForm({
  request,
  children,
}: {
  request: Record<string, string>;
  children: ReactNode;
}): ReactNode {
  const sending = useOperationForm<typeof approveLogin>('login.approve');

  if (sending.reply?.ok) {
    return (
      <Notice tone="good" title="Approved">
        Go back to the terminal. You can revoke its token in Settings.
      </Notice>
    );
  }
  return (
    <Form label="Approve the terminal" sending={sending} className="flex flex-col gap-4">
      {children}
      <HiddenFields values={request} />
      <div className="grid grid-cols-2 gap-2">
        <ButtonLink href={hrefs.home()}>That was not me</ButtonLink>
        <Submit variant="primary">Approve</Submit>
      </div>
    </Form>
  );
}
