import { tokenActor, tokenRefusal } from '@/lib/operations/accounts/tokens';
import type { Actor } from '@/lib/operations/roles';
import { sessionActor } from './auth';
import { serverRecords } from './runtime';

/** A token, or for reads the dashboard's session. Browsers attach cookies unasked, so a cookie never writes. */
export async function authenticate({ method, headers }: Request): Promise<Actor> {
  const authorization = headers.get('authorization');
  const secret = authorization?.match(/^Bearer(?: +|$)(.*)$/i)?.[1];
  if (secret !== undefined) return tokenActor(serverRecords(), secret);
  const actor = method === 'GET' || method === 'HEAD' ? await sessionActor(headers) : null;
  if (!actor) throw tokenRefusal('This route needs a token.');
  return actor;
}
