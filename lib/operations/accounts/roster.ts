import * as z from 'zod';
import type { Db } from '@/db/open';
import { allPeople, idsWithPassword, linkExpiries, type PersonRow } from '@/db/queries/accounts';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY, roleSchema } from '@/lib/operations/roles';
import { isMachineOwner, personRoleInput, roleOf } from './person';

export const personSchema = z.object({
  name: z.string(),
  /** Null for this machine's owner. */
  email: z.string().nullable(),
  role: personRoleInput,
  /** `invited`: has not signed in yet. `owner`: whoever runs deck on the server's machine. */
  status: z.enum(['active', 'invited', 'owner', 'removed']),
  logins: z.record(z.string(), z.string()),
  has_password: z.boolean(),
  signed_in_at: z.string().nullable(),
  /** Of an invitation or a reset that has not been used. */
  link_expires_at: z.string().nullable(),
});
export type Person = z.infer<typeof personSchema>;

function statusOf(row: PersonRow): Person['status'] {
  if (row.removedAt) return 'removed';
  if (isMachineOwner(row)) return 'owner';
  return row.signedInAt ? 'active' : 'invited';
}

export function personDescriber(db: Db): (row: PersonRow) => Person {
  const [withPassword, links] = [idsWithPassword(db), linkExpiries(db)];
  return (row) => ({
    name: row.name,
    email: isMachineOwner(row) ? null : row.email,
    role: roleOf(row),
    status: statusOf(row),
    logins: row.logins,
    has_password: withPassword.has(row.id),
    signed_in_at: row.signedInAt,
    link_expires_at: links.get(row.id) ?? null,
  });
}

export const listPeople = defineOperation({
  name: 'people.list',
  summary: 'Everyone on the team, with their roles and tracker logins',
  roles: MAY.selfServe,
  action: 'see the people of the team',
  runs: 'records',
  input: noInput,
  output: z.object({ people: z.array(personSchema) }),
  api: { route: 'GET /people', about: 'As `deck people list`.' },
  async run(context) {
    const db = await context.records();
    return { people: allPeople(db).map(personDescriber(db)) };
  },
});

export const whoAmI = defineOperation({
  name: 'account.show',
  summary: 'Whom your credential acts as, and with which role',
  roles: MAY.read,
  runs: 'records',
  input: noInput,
  output: z.object({
    name: z.string(),
    role: roleSchema,
    email: z.string().nullable(),
    logins: personSchema.shape.logins,
    token: z.object({ id: z.string(), name: z.string(), expires_at: z.string() }).nullable(),
  }),
  api: { route: 'GET /account' },
  run({ actor: { name, role, email = null, logins = {}, token } }) {
    return { name, role, email, logins, token: token ? { ...token, expires_at: token.expiresAt } : null };
  },
});
