import type { ReactNode } from 'react';
import { Field, Select } from '@/components/ui/fields';
import type { Role } from '@/lib/operations/roles';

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
        {roles.map((role) => (
          <option key={role} value={role}>
            {role}: {MEANINGS[role]}
          </option>
        ))}
      </Select>
    </Field>
  );
}
