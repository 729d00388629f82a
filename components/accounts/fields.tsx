import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { Field, Input, Options, Select } from '@/components/ui/fields';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { Role } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';

const MEANINGS: Record<Role, string> = {
  viewer: 'reads',
  member: 'claims, asks, sends runs',
  lead: 'also decides and waives',
  admin: 'also manages people',
  ci: 'a pipeline, sends evidence',
  agent: 'works, never approves',
};

export function RoleField({ roles, chosen }: { roles: readonly Role[]; chosen: string | undefined }): ReactNode {
  return (
    <Field label="Role">
      <Select name="role" defaultValue={chosen}>
        <Options of={roles.map((role) => [role, `${role}: ${MEANINGS[role]}`])} />
      </Select>
    </Field>
  );
}

/** It has no `maxLength`, which would cut a pasted password without a word. */
export function NewPassword(): ReactNode {
  return (
    <Field label="New password" hint={`${LIMITS.passwordLeast} to ${LIMITS.passwordMost} characters.`}>
      <Input name="password" type="password" required minLength={LIMITS.passwordLeast} autoComplete="new-password" />
    </Field>
  );
}

/** A secret that deck keeps only the hash of. */
export function ShownOnce(props: { title: string; secret: string; expiresAt: string }): ReactNode {
  return (
    <Notice tone="good" title={props.title}>
      <p>
        Copy it now: it is not shown again. It expires <Time at={props.expiresAt} />.
      </p>
      <p className="mt-1 flex items-center gap-1">
        <span className="min-w-0 select-all">
          <Code>{props.secret}</Code>
        </span>
        <CopyButton text={props.secret} />
      </p>
    </Notice>
  );
}
