import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Db, inTransaction } from '@/db/open';
import { allPeople, insertPerson, type PersonRow, personById, updatePerson } from '@/db/queries/accounts';
import type { ActDetails } from '@/lib/engine/activity/wording';
import { auditIn } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import { type Actor, PERSON_ROLES, type PersonRole } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';

/** better-auth needs an address for this machine's owner. This one can never receive mail. */
const OWNER_EMAIL = 'owner@deck.invalid';

export const personRoleInput = z.enum(PERSON_ROLES, `a person's role is one of ${PERSON_ROLES.join(', ')}`);
export const whoInput = z.string().trim().min(1, 'name a person').max(320);

/** The account of whoever can run the CLI on the server's machine. */
export const isMachineOwner = ({ email }: PersonRow): boolean => email === OWNER_EMAIL;
export const roleOf = ({ role }: PersonRow): PersonRole => personRoleInput.parse(role);

/** Names that a reader could not tell apart have one key. */
export const nameKey = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/[\p{Mn}\p{Cf}\s._-]/gu, '')
    .toLowerCase();

export function actorOf(person: PersonRow): Actor {
  const { id, name, email, logins } = person;
  return { name, role: roleOf(person), personId: id, logins, email: isMachineOwner(person) ? undefined : email };
}

/** A present member of the team, by name or email. */
export function findPerson(db: Db, who: string): PersonRow | undefined {
  return allPeople(db).find(
    ({ name, email, removedAt }) => !removedAt && (email === who.toLowerCase() || nameKey(name) === nameKey(who)),
  );
}

export function requirePerson(db: Db, who: string): PersonRow {
  const person = findPerson(db, who);
  if (person) return person;
  const names = allPeople(db).flatMap(({ name, removedAt }) => (removedAt ? [] : [name]));
  if (names.length > 0) throw unknownName('person', who, names);
  throw new DeckError('not_found', `Unknown person "${who}".`, 'Invite them: "deck people add NAME --email EMAIL".');
}

/** The account behind an actor. The local CLI's is the admin of its name, else that of this machine's owner. */
export function personOf(db: Db, actor: Actor): PersonRow {
  if (actor.personId || actor.token) {
    const person = actor.personId && personById(db, actor.personId);
    if (person && !person.removedAt) return person;
    throw new DeckError('forbidden', `${actor.name} is not a person on this team.`, 'Use a personal token.');
  }
  return inTransaction(db, () => {
    const people = allPeople(db);
    const namesake = people.find((person) => !isMachineOwner(person) && nameKey(person.name) === nameKey(actor.name));
    if (namesake?.role === 'admin' && !namesake.removedAt) return namesake;
    const name = namesake ? `${actor.name} (owner)` : actor.name;
    const owner = people.find(isMachineOwner);
    if (!owner) return insertPerson(db, { id: randomUUID(), name, email: OWNER_EMAIL, role: 'admin' });
    return owner.name === name ? owner : updatePerson(db, owner.id, { name });
  });
}

/** A viewer manages their own account when signed in. A token that only reads changes nothing, whoever owns it. */
export function requireNoReadingToken({ token, role }: Actor): void {
  if (!token || role !== 'viewer') return;
  throw new DeckError('forbidden', 'A viewer token changes nothing.', 'Do this in the dashboard, under Settings.');
}

/** For a wording: the person or token as the operation found them, else as they were asked for. */
export const nameIn = ({ get, subject }: ActDetails): string => get('name') || subject;

/** The name of somebody who is given work, as their account spells it. Where nobody has an account, any name is one. */
export function teammateNamed({ actor }: Context, db: Db, who: string): string {
  if (nameKey(who) === nameKey(actor.name)) return actor.name;
  if (allPeople(db).every((person) => person.removedAt || isMachineOwner(person))) return who;
  const { name, role } = requirePerson(db, who);
  if (role !== 'viewer') return name;
  throw new DeckError('refused', `${name} is a viewer, who can only read.`, 'Name a member or a lead.');
}

/** Notes a sign-in. The first turns an invited person into an active one. */
export function noteSignIn(db: Db, id: string): void {
  inTransaction(db, () => {
    const person = personById(db, id);
    if (!person) return;
    updatePerson(db, id, { signedInAt: new Date().toISOString() });
    if (person.signedInAt || isMachineOwner(person)) return;
    auditIn(db, { actor: actorOf(person) }, 'account.join', { subject: person.name })('done', {});
  });
}
