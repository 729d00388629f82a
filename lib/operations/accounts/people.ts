import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import {
  allPeople,
  allTokens,
  deletePerson,
  endCredentials,
  insertPerson,
  isNamedInAudit,
  type PersonRow,
  signOutEverywhere,
  updatePerson,
} from '@/db/queries/accounts';
import { clause } from '@/lib/engine/activity/wording';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { oneLine } from '@/lib/system/words';
import { lifeOf } from './lifetime';
import { issuePasswordLink, linkSchema } from './links';
import { isMachineOwner, nameIn, nameKey, personRoleInput, requirePerson, whoInput } from './person';
import { personDescriber, personSchema } from './roster';

const nameInput = z
  .string()
  .max(LIMITS.personNameLength, `a name has at most ${LIMITS.personNameLength} characters`)
  .transform((name) => oneLine(name.normalize()))
  .refine((name) => /[\p{L}\p{N}]/u.test(name), 'a person needs a name')
  .refine((name) => !/[@<>\p{Bidi_Control}]/u.test(name), 'a name holds no @, < or >');

const emailInput = z
  .string()
  .trim()
  .toLowerCase()
  .max(320)
  .pipe(z.email('an email address looks like ada@example.com'))
  .refine((email) => !email.endsWith('.invalid'), 'no mail reaches that address');

const invitedSchema = z.object({ person: personSchema, link: linkSchema });

export const addPerson = defineOperation({
  name: 'people.add',
  summary: 'Invite a person. The link is shown this once',
  roles: MAY.administer,
  action: 'invite a person',
  runs: 'records',
  input: z.object({ name: nameInput, email: emailInput, role: personRoleInput.default('member') }),
  output: invitedSchema,
  api: { route: 'POST /people', about: 'As `deck people add`.', body: ['name', 'email', 'role'] },
  form: true,
  audit: { intent: ({ name, ...detail }) => ({ subject: name, detail }) },
  wording: { verb: ['invite', 'invited'], object: (act) => `${nameIn(act)}${clause(' as ', act.get('role'))}` },
  async run(context, invited) {
    const db = await context.records();
    return inTransaction(db, () => {
      const earlier = accountToResume(db, invited);
      const row = earlier
        ? updatePerson(db, earlier.id, { ...invited, removedAt: null, signedInAt: null })
        : insertPerson(db, { id: randomUUID(), ...invited });
      const link = issuePasswordLink(context, db, row);
      return { person: personDescriber(db)(row), link };
    });
  },
});

/** Records name their actor, so a name stands for one person for good. Somebody who returns gets theirs back. */
function accountToResume(db: Db, { name, email, role }: Pick<PersonRow, 'name' | 'email' | 'role'>): PersonRow | null {
  const namesake = allPeople(db).find((person) => nameKey(person.name) === nameKey(name));
  requireFreeEmail(db, email, namesake?.removedAt ? namesake : undefined);
  const another = 'Records name people, so add something that tells them apart, such as a surname.';
  if (allTokens(db).some((token) => token.role === 'ci' && nameKey(token.name) === nameKey(name))) {
    throw new DeckError('conflict', `"${name}" is the name of a ci token.`, another);
  }
  if (!namesake) return null;
  if (isMachineOwner(namesake)) {
    if (role === 'admin') return namesake;
    const next = `If that is the same person, invite them with the role admin. If not: ${another}`;
    throw new DeckError('conflict', `"${namesake.name}" is the name of this machine's owner.`, next);
  }
  if (namesake.email === email) return namesake;
  throw new DeckError('conflict', `The name "${namesake.name}" belongs to ${namesake.email}.`, another);
}

function requireFreeEmail(db: Db, email: string, except?: PersonRow): void {
  const holder = allPeople(db).find((person) => person.email === email && person.id !== except?.id);
  if (!holder) return;
  const next = holder.removedAt
    ? `To bring them back, invite them under that name.`
    : `For a new link, run "deck people link ${email}".`;
  throw new DeckError(
    'conflict',
    `${email} belongs to ${holder.name}${holder.removedAt ? ', who was removed' : ''}.`,
    next,
  );
}

export const passwordLink = defineOperation({
  name: 'people.link',
  summary: 'A link with which a person chooses a password: a new invitation, or a reset',
  roles: MAY.administer,
  action: 'make an invitation or a link to reset a password',
  runs: 'records',
  input: z.object({ person: whoInput }),
  output: invitedSchema,
  api: { route: 'POST /people/{person}/link', about: 'As `deck people link`.' },
  audit: { intent: ({ person }) => ({ subject: person }), outcome: ({ person }) => ({ name: person.name }) },
  wording: { verb: ['make', 'made'], object: (act) => `a link with which ${nameIn(act)} chooses a password` },
  async run(context, { person }) {
    const db = await context.records();
    const row = requireTeamMember(db, person);
    const link = issuePasswordLink(context, db, row);
    return { person: personDescriber(db)(row), link };
  },
});

export const changePerson = defineOperation({
  name: 'people.update',
  summary: "Change a person's role or email. It holds for their sessions and tokens at once",
  roles: MAY.administer,
  action: "change a person's role or email",
  runs: 'records',
  input: z.object({ person: whoInput, role: personRoleInput.optional(), email: emailInput.optional() }),
  output: z.object({ person: personSchema, suspended_tokens: z.array(z.string()) }),
  api: { route: 'PATCH /people/{person}', about: 'As `deck people set`.', body: ['role', 'email'] },
  audit: {
    intent: ({ person, ...detail }) => ({ subject: person, detail }),
    outcome: ({ person }) => ({ name: person.name }),
  },
  wording: {
    verb: ['change', 'changed'],
    object(act) {
      const changes = [clause('role ', act.get('role')), clause('email ', act.get('email'))].filter(Boolean);
      return `the account of ${nameIn(act)}${clause(': ', changes.join(', '))}`;
    },
  },
  async run(context, { person, role, email }) {
    if (!role && !email)
      throw new DeckError('invalid_input', 'There is nothing to change.', 'Give a role or an email.');
    const db = await context.records();
    return inTransaction(db, () => {
      const row = requireTeamMember(db, person);
      const isDemoted = row.role === 'admin' && role !== undefined && role !== 'admin';
      if (isDemoted) requireAnotherAdmin(db, row);
      if (email && email !== row.email) {
        requireFreeEmail(db, email, row);
        // The old address may have been somebody else's.
        signOutEverywhere(db, row.id);
      }
      const changed = updatePerson(db, row.id, { role: role ?? row.role, email: email ?? row.email });
      const suspended = isDemoted ? liveTokensOf(db, row).filter((token) => token.role === 'ci') : [];
      return { person: personDescriber(db)(changed), suspended_tokens: suspended.map(({ name }) => name) };
    });
  },
});

export const removePerson = defineOperation({
  name: 'people.remove',
  summary: 'Remove a person. Their sessions, tokens and links end at once; their records stay',
  roles: MAY.administer,
  action: 'remove a person',
  runs: 'records',
  input: z.object({ person: whoInput }),
  output: z.object({ name: z.string(), revoked_tokens: z.array(z.string()) }),
  api: { route: 'DELETE /people/{person}', about: 'As `deck people remove`.' },
  audit: { intent: ({ person }) => ({ subject: person }), outcome: (removed) => removed },
  wording: { verb: ['remove', 'removed'], object: (act) => `${nameIn(act)} from the team` },
  async run(context, { person }) {
    const db = await context.records();
    return inTransaction(db, () => {
      const row = requireTeamMember(db, person);
      if (row.role === 'admin') requireAnotherAdmin(db, row);
      const [now, revoked] = [new Date().toISOString(), liveTokensOf(db, row)];
      endCredentials(db, row.id, now);
      // A mistyped invitation should not use up a name.
      if (hasActed(db, row)) updatePerson(db, row.id, { removedAt: now, logins: {} });
      else deletePerson(db, row.id);
      return { name: row.name, revoked_tokens: revoked.map(({ name }) => name) };
    });
  },
});

const liveTokensOf = (db: Db, { id }: PersonRow) =>
  allTokens(db).filter((token) => token.ownerId === id && lifeOf(token) === 'active');

const hasActed = (db: Db, row: PersonRow): boolean =>
  row.signedInAt !== null || isNamedInAudit(db, row.name) || allTokens(db).some(({ ownerId }) => ownerId === row.id);

function requireTeamMember(db: Db, who: string): PersonRow {
  const row = requirePerson(db, who);
  if (!isMachineOwner(row)) return row;
  const message = `${row.name} is whoever runs deck on the server's machine, and always an admin.`;
  throw new DeckError('refused', message, 'To make that an ordinary account, invite the same name as an admin.');
}

/** The machine's owner does not count: signing in as them takes a shell on the server. */
function requireAnotherAdmin(db: Db, leaving: PersonRow): void {
  const admins = allPeople(db).filter((person) => person.role === 'admin' && !person.removedAt);
  const others = admins.filter((person) => person.id !== leaving.id && !isMachineOwner(person));
  // Withdrawing an invitation takes no working admin away.
  if (others.some(({ signedInAt }) => signedInAt) || (!leaving.signedInAt && admins.length > 1)) return;
  const next = others.length > 0 ? 'Wait until another admin has signed in.' : 'Make somebody else an admin first.';
  throw new DeckError('refused', `${leaving.name} is the last admin.`, next);
}
