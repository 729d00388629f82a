'use client';

import type { ReactNode } from 'react';
import { Field, Input } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { useOperationForm } from '@/components/ui/use-form';
import type { changePassword } from '@/lib/operations/accounts/passwords';
import { NewPassword } from './new-password';

export function PasswordChange({ email, hasPassword }: { email: string; hasPassword: boolean }): ReactNode {
  const sending = useOperationForm<typeof changePassword>('account.password');

  return (
    <Form sending={sending} label="Password" className="flex flex-col gap-3">
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <div className="grid max-w-2xl gap-3 sm:grid-cols-2">
        {hasPassword && (
          <Field label="Current password">
            <Input name="current" type="password" required autoComplete="current-password" />
          </Field>
        )}
        <NewPassword />
      </div>
      {sending.done && <Notice tone="good" title="The password is set. Your other sessions have ended." />}
      <Submit className="w-fit">{hasPassword ? 'Change the password' : 'Set a password'}</Submit>
    </Form>
  );
}
