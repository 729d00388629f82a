'use client';

import { type ReactNode, useActionState } from 'react';
import { setPassword, signInWithPassword } from '@/app/sign-in/actions';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { NewPassword } from './new-password';

interface FormProps {
  next: string | undefined;
  /** Single sign-on stands above it. */
  secondary: boolean;
}

export function PasswordForm({ next, secondary }: FormProps): ReactNode {
  const [refusal, action, pending] = useActionState(signInWithPassword, null);
  return (
    <form action={action} className="flex flex-col gap-3">
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="username" defaultValue={refusal?.email} />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" required autoComplete="current-password" />
      </Field>
      <HiddenFields values={{ next }} />
      {refusal && <ErrorState error={refusal.error} />}
      <Button type="submit" variant={secondary ? 'secondary' : 'primary'} disabled={pending}>
        Sign in
      </Button>
    </form>
  );
}

export function ChoosePasswordForm(props: FormProps & { token: string; email: string }): ReactNode {
  const { token, email, next, secondary } = props;
  const [refusal, action, pending] = useActionState(setPassword, null);
  return (
    <form action={action} className="flex flex-col gap-3">
      <Field label="Email">
        <Input type="email" readOnly autoComplete="username" value={email} className="text-muted" />
      </Field>
      <NewPassword />
      <HiddenFields values={{ token, next }} />
      {refusal && <ErrorState error={refusal.error} />}
      <Button type="submit" variant={secondary ? 'secondary' : 'primary'} disabled={pending}>
        Set the password and sign in
      </Button>
    </form>
  );
}
