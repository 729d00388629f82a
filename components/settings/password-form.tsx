'use client';

import { type ReactNode, useActionState } from 'react';
import { NewPassword } from '@/components/sign-in/new-password';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, Input } from '@/components/ui/fields';
import { Notice } from '@/components/ui/notice';
import { savePassword } from './actions';

export function PasswordChange({ email, hasPassword }: { email: string; hasPassword: boolean }): ReactNode {
  const [result, action, pending] = useActionState(savePassword, null);
  return (
    <form action={action} aria-label="Password" className="flex flex-col gap-3">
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
      {result?.ok && <Notice tone="good" title="The password is set. Your other sessions have ended." />}
      {result && !result.ok && <ErrorState error={result.error} />}
      <Button type="submit" disabled={pending} className="w-fit">
        {hasPassword ? 'Change the password' : 'Set a password'}
      </Button>
    </form>
  );
}
