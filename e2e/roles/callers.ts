import { createHmac, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { openDatabase } from '@/db/open';
import { insertPerson } from '@/db/queries/accounts';
import { sessions, tokens } from '@/db/schema/accounts';
import { mintToken } from '@/lib/operations/accounts/tokens';
import { cookiePrefix } from '@/lib/server/destination';
import { POWERS, ROLES } from './powers';

/** The headers of each role's token and of each person's session, written straight into a server's records. */
export function callersOf(state) {
  const db = openDatabase(state);
  const personWith = (name, role) => insertPerson(db, { id: randomUUID(), name, email: `${name}@example.com`, role });
  personWith('Bystander', 'member');
  const [byToken, bySession, rows] = [{ nobody: {} }, { nobody: {} }, []];
  for (const role of ROLES) {
    const owner = personWith(`a-${role}`, { ci: 'admin', agent: 'admin' }[role] ?? role);
    byToken[role] = { authorization: `Bearer ${mintToken(db, owner, { name: role, role }).token}` };
    if (!POWERS.person.includes(role)) continue;
    const [token, now] = [randomUUID(), new Date()];
    const expiresAt = new Date(Date.now() + 3_600_000);
    rows.push({ id: token, token, userId: owner.id, expiresAt, createdAt: now, updatedAt: now });
    bySession[role] = token;
  }
  const restore = () => {
    db.insert(sessions).values(rows).onConflictDoNothing().run();
    db.update(tokens).set({ revokedAt: null }).run();
  };
  restore();
  const key = readFileSync(`${state}/session.key`, 'utf8');
  for (const role of POWERS.person) {
    const signed = `${bySession[role]}.${createHmac('sha256', key).update(bySession[role]).digest('base64')}`;
    bySession[role] = { cookie: `${cookiePrefix(state)}.session_token=${encodeURIComponent(signed)}` };
  }
  /** `restore` undoes a sign-out and a token's revoking of itself. */
  return { byToken, bySession, restore };
}
