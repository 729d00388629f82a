'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, Input } from '@/components/ui/fields';
import { Card } from '@/components/ui/section';
import type { Role } from '@/lib/operations/roles';
import { invite } from './actions';
import { RoleField } from './role-field';
import { LinkToSend } from './secret';

export function InviteForm({ roles }: { roles: readonly Role[] }): ReactNode {
  const [state, action, pending] = useActionState(invite, null);
  const { result, kept } = state ?? {};
  return (
    <>
      <Card>
        <form action={action} aria-label="Invite a person" className="flex flex-col gap-3">
          <div className="grid items-end gap-3 md:grid-cols-[1fr_1fr_15rem_auto]">
            <Field label="Name">
              <Input name="name" required autoComplete="off" defaultValue={kept?.name} />
            </Field>
            <Field label="Email">
              <Input name="email" type="email" required autoComplete="off" defaultValue={kept?.email} />
            </Field>
            <RoleField roles={roles} chosen={kept?.role ?? 'member'} />
            <Button type="submit" variant="primary" disabled={pending}>
              Invite
            </Button>
          </div>
          {result && !result.ok && <ErrorState error={result.error} />}
        </form>
      </Card>
      {result?.ok && <LinkToSend {...result.value} />}
    </>
  );
}
