import type { Db } from '@/db/open';
import { allPeople } from '@/db/queries/people';
import { isSamePerson } from '@/lib/engine/board/task';
import { findPerson } from '@/lib/operations/accounts/person';
import type { Context } from '@/lib/operations/context';
import type { Actor } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';

/** A tracker's token belongs to whoever runs deck on this machine, not to every admin of a team. */
export const ownsTrackerToken = ({ role, email }: Actor): boolean => role === 'admin' && !email;

/** The local CLI has no credential that would carry its logins. */
export function loginOf(db: Db, actor: Actor, type: string): string | undefined {
  return (actor.logins ?? (actor.token ? undefined : findPerson(db, actor.name)?.logins))?.[type];
}

/** What to look a person up by on a tracker; without `who`, the caller. Null for the owner of its token. */
export function nameOnTracker({ actor, env }: Context, db: Db, type: string, who?: string): string | null {
  if (who) return findPerson(db, who)?.logins[type] ?? who;
  const login = loginOf(db, actor, type);
  if (login) return login;
  if (ownsTrackerToken(actor)) return env.vars.DECK_USER || null;
  const other = allPeople(db).find(({ logins }) => isSamePerson(logins[type] ?? '', actor.name));
  if (!other) return actor.name;
  const next = `Set your own login under Settings, or run "deck people logins --${type} LOGIN".`;
  throw new DeckError('conflict', `On ${type}, "${actor.name}" is ${other.name}.`, next);
}
