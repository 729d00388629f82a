import { tokenByHash, tokenStatus } from '@/db/queries/tokens';
import { type Actor, roleSchema } from '@/lib/operations/roles';
import { sessionActor } from '@/lib/server/auth';
import { serverRecords } from '@/lib/server/runtime';
import { hashSecret } from '@/lib/system/credentials';
import { DeckError } from '@/lib/system/errors';

const GET_A_TOKEN =
  'Send "Authorization: Bearer TOKEN", with a token from "deck token create --name NAME --role ROLE".';

const refusal = (message: string): DeckError => new DeckError('unauthenticated', message, GET_A_TOKEN);

/** A token, or for reads the dashboard's session. Browsers attach cookies unasked, so a cookie never writes. */
export async function authenticate({ method, headers }: Request): Promise<Actor> {
  const authorization = headers.get('authorization');
  const secret = authorization?.match(/^Bearer(?: +|$)(.*)$/i)?.[1];
  if (secret !== undefined) return tokenActor(secret);
  const actor = method === 'GET' || method === 'HEAD' ? await sessionActor(headers) : null;
  if (!actor) throw refusal('This route needs a token.');
  return actor;
}

function tokenActor(secret: string): Actor {
  const token = tokenByHash(serverRecords(), hashSecret(secret));
  if (!token) throw refusal('This server knows no such token.');
  const status = tokenStatus(token);
  if (status === 'revoked') throw refusal(`The token "${token.name}" was revoked at ${token.revokedAt}.`);
  if (status === 'expired') throw refusal(`The token "${token.name}" expired at ${token.expiresAt}.`);
  return { name: token.name, role: roleSchema.parse(token.role) };
}
