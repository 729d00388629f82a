import type { Db } from '@/db/open';
import { markTokenUsed, type TokenRow, tokenByHash } from '@/db/queries/accounts';
import { type Actor, covers, type Role, roleSchema } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { hashSecret } from '@/lib/system/secrets';
import { lifeOf } from './lifetime';
import { actorOf, roleOf } from './person';

const GET_A_TOKEN =
  'Send "Authorization: Bearer TOKEN", with a token from Settings or from "deck token create --name NAME".';

/** So that a busy token does not write on every request. */
const USE_NOTED_EVERY_MS = 60 * 60 * 1000;

export const tokenRefusal = (message: string): DeckError => new DeckError('unauthenticated', message, GET_A_TOKEN);

/** A token never outranks its owner's present role. Null for a `ci` token whose owner is no longer an admin. */
export function presentRole(token: TokenRow): Role | null {
  const [own, owners] = [roleSchema.parse(token.role), roleOf(token.owner)];
  if (covers(owners, own)) return own;
  return own === 'ci' ? null : owners;
}

/** Whom a token's secret acts as, this moment. */
export function tokenActor(db: Db, secret: string): Actor {
  const row = tokenByHash(db, hashSecret(secret));
  if (!row) throw tokenRefusal('This server knows no such token.');
  const { id, name, expiresAt, usedAt, owner } = row;
  const [life, role] = [lifeOf(row), presentRole(row)];
  if (life === 'revoked') throw tokenRefusal(`The token "${name}" was revoked at ${row.revokedAt}.`);
  if (life === 'expired') throw tokenRefusal(`The token "${name}" expired at ${expiresAt}.`);
  if (!role) throw tokenRefusal(`The token "${name}" is suspended: ${owner.name}, who made it, is no longer an admin.`);
  if (!usedAt || Date.now() - Date.parse(usedAt) > USE_NOTED_EVERY_MS) markTokenUsed(db, id, new Date().toISOString());
  return { ...(role === 'ci' ? { name } : actorOf(owner)), role, token: { id, name, expiresAt } };
}
