import type { ReactNode } from 'react';
import { Field, Input } from '@/components/ui/fields';
import { LIMITS } from '@/lib/system/limits';

/** It has no `maxLength`, which would cut a pasted password without a word. */
export function NewPassword(): ReactNode {
  return (
    <Field label="New password" hint={`${LIMITS.passwordLeast} to ${LIMITS.passwordMost} characters.`}>
      <Input name="password" type="password" required minLength={LIMITS.passwordLeast} autoComplete="new-password" />
    </Field>
  );
}
