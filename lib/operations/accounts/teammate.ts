import type { Db } from '@/db/open';
import { allPeople } from '@/db/queries/accounts';
import type { Context } from '@/lib/operations/context';
import { DeckError } from '@/lib/system/errors';
import { isMachineOwner, nameKey, requirePerson } from './person';

/** The name of somebody who is given work, as their account spells it. Where nobody has an account, any name is one. */
export function teammateNamed({ actor }: Context, db: Db, who: string): string {
  if (nameKey(who) === nameKey(actor.name)) return actor.name;
  if (allPeople(db).every((person) => person.removedAt || isMachineOwner(person))) return who;
  const { name, role } = requirePerson(db, who);
  if (role !== 'viewer') return name;
  throw new DeckError('refused', `${name} is a viewer, who can only read.`, 'Name a member or a lead.');
}
