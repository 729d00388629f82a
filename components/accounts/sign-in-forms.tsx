'use client';

import type { ReactNode } from 'react';
import { HiddenFields, InputField } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { NewPassword } from './fields';
import { setPassword, signInWithPassword } from './sign-in-actions';

interface FormProps {
  next: string | undefined;
  /** Single sign-on stands above it. */
  secondary: boolean;
}

export function PasswordForm({ next, secondary }: FormProps): ReactNode {
  return (
    <ActionForm label="Sign in" action={signInWithPassword} className="flex flex-col gap-3">
      <InputField label="Email" name="email" type="email" required autoComplete="username" />
      <InputField label="Password" name="password" type="password" required autoComplete="current-password" />
      <HiddenFields values={{ next }} />
      <Submit variant={secondary ? 'secondary' : 'primary'}>Sign in</Submit>
    </ActionForm>
  );
}

export function ChoosePasswordForm(props: FormProps & { token: string; email: string }): ReactNode {
  const { token, email, next, secondary } = props;
  return (
    <ActionForm label="Join" action={setPassword} className="flex flex-col gap-3">
      <InputField label="Email" type="email" readOnly autoComplete="username" value={email} className="text-muted" />
      <NewPassword />
      <HiddenFields values={{ token, next }} />
      <Submit variant={secondary ? 'secondary' : 'primary'}>Set the password and sign in</Submit>
    </ActionForm>
  );
}
