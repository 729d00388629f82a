'use client';

import type { ReactNode } from 'react';
import { Field, Input } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Card } from '@/components/ui/section';
import { useOperationForm } from '@/components/ui/use-form';
import type { addPerson } from '@/lib/operations/accounts/people';
import type { Person } from '@/lib/operations/accounts/roster';
import type { Role } from '@/lib/operations/roles';
import { RoleField } from './role-field';
import { LinkToSend } from './secret';

export function InviteForm({ roles, people }: { roles: readonly Role[]; people: Person[] }): ReactNode {
  const sending = useOperationForm<typeof addPerson>('people.add');
  const { done } = sending;

  return (
    <>
      <Card>
        <Form sending={sending} label="Invite a person" className="flex flex-col gap-3">
          <div className="grid items-end gap-3 md:grid-cols-[1fr_1fr_15rem_auto]">
            <Field label="Name">
              <Input name="name" required autoComplete="off" />
            </Field>
            <Field label="Email">
              <Input name="email" type="email" required autoComplete="off" />
            </Field>
            <RoleField roles={roles} chosen="member" />
            <Submit variant="primary">Invite</Submit>
          </div>
        </Form>
      </Card>
      {done && <LinkToSend {...done} people={people} />}
    </>
  );
}
