import { inspectRecords } from '@/db/inspect';
import { allPeople, allTokens, idsTiedToSignOn, idsWithPassword, linkExpiries } from '@/db/queries/accounts';
import type { AccountsState } from '@/lib/engine/doctor/area';
import { isMachineOwner } from './person';
import { presentRole } from './token-actor';

/** For the doctor, which neither creates nor migrates a database. */
export function inspectAccounts(stateDir: string): AccountsState | 'unreadable' {
  return inspectRecords<AccountsState>(stateDir, 'shares', { people: [], ciTokens: [] }, (db) => {
    const withWayIn = new Set([...idsWithPassword(db), ...idsTiedToSignOn(db), ...linkExpiries(db).keys()]);
    return {
      people: allPeople(db)
        .filter((person) => !person.removedAt && !isMachineOwner(person))
        .map(({ id, name, role, logins }) => ({ name, role, logins, hasWayIn: withWayIn.has(id) })),
      ciTokens: allTokens(db)
        .filter(({ role, revokedAt }) => role === 'ci' && !revokedAt)
        .map((token) => ({
          id: token.id,
          name: token.name,
          expiresAt: token.expiresAt,
          suspended: !presentRole(token),
        })),
    };
  });
}
