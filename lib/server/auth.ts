import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { BetterAuthOptions } from 'better-auth';
import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import { nextCookies } from 'better-auth/next-js';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { idsWithPassword, type LinkHolder, peekSignInLink, personById, spendSignInLink } from '@/db/queries/accounts';
import { accounts, sessions, users, verifications } from '@/db/schema/accounts';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { actorOf, noteSignIn } from '@/lib/operations/accounts/person';
import { tokenActor, tokenRefusal } from '@/lib/operations/accounts/tokens';
import type { Actor } from '@/lib/operations/roles';
import { errnoOf } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { hashSecret, newSecret } from '@/lib/system/secrets';
import { cookiePrefix } from './destination';
import { runtime, serverRecords } from './runtime';

/** The person whom the request's cookie signs in. */
export async function sessionActor(headers: Headers): Promise<Actor | null> {
  const session = await auth().api.getSession({ headers });
  const person = session && personById(serverRecords(), session.user.id);
  return person && !person.removedAt ? { ...actorOf(person), sessionId: session.session.id } : null;
}

/** Whom a link would sign in. Looking does not spend it, so a chat preview or a prefetch does no harm. */
export type { LinkHolder };

export function linkHolder(secret: string): LinkHolder | null {
  return peekSignInLink(serverRecords(), hashSecret(secret));
}

/** Spends the link and sets the session cookie. False when it is unknown, used or expired. */
export async function signInWithLink(secret: string, headers: Headers): Promise<boolean> {
  const userId = spendSignInLink(serverRecords(), hashSecret(secret), ['sign_in']);
  return userId !== null && startSession(userId, headers);
}

/** Sets the session cookie, for a person who has proven who they are. */
export function startSession(userId: string, headers: Headers): Promise<boolean> {
  return auth().api.startSession({ body: { userId }, headers });
}

export const arePasswordsUsed = (): boolean => idsWithPassword(serverRecords()).size > 0;

export async function endSession(headers: Headers): Promise<void> {
  await auth().api.signOut({ headers });
}

const instances = new WeakMap<Db, ReturnType<typeof createAuth>>();

/** Made on first use, because `next build` imports this module. */
function auth(): ReturnType<typeof createAuth> {
  const db = serverRecords();
  const instance = instances.get(db) ?? createAuth(db);
  instances.set(db, instance);
  return instance;
}

// No HTTP route is mounted for this instance: deck's own actions are the only way in.
function createAuth(db: Db) {
  return betterAuth({ ...sessionOptions(db), plugins: [provenSessions(), nextCookies()] });
}

/** What single sign-on shares, so that its sessions are the same. */
export function sessionOptions(db: Db) {
  const { address, stateDir } = runtime();
  return {
    baseURL: address,
    secret: signingSecret(stateDir),
    database: drizzleAdapter(db, {
      provider: 'sqlite',
      usePlural: true,
      schema: { users, sessions, accounts, verifications },
    }),
    user: { additionalFields: { role: { type: 'string', input: false } } },
    // A page cannot renew a cookie, so a session has a fixed life.
    session: { expiresIn: LIMITS.sessionDays * 24 * 60 * 60, disableSessionRefresh: true },
    advanced: { cookiePrefix: cookiePrefix(stateDir), useSecureCookies: address.startsWith('https:') },
    telemetry: { enabled: false },
    databaseHooks: { session: { create: { after: async ({ userId }) => noteSignIn(db, userId) } } },
  } satisfies BetterAuthOptions;
}

/** deck checks links and passwords itself, because the CLI issues and changes them without a running server. */
function provenSessions() {
  const options = { method: 'POST', body: z.object({ userId: z.string() }), metadata: { SERVER_ONLY: true } } as const;
  const startSession = createAuthEndpoint('/sign-in/proven', options, async (request) => {
    const { internalAdapter } = request.context;
    const user = await internalAdapter.findUserById(request.body.userId);
    if (!user) return false;
    await setSessionCookie(request, { session: await internalAdapter.createSession(user.id), user });
    return true;
  });
  return { id: 'proven-sessions', endpoints: { startSession } } as const;
}

function signingSecret(stateDir: string): string {
  const file = path.join(recordsDir(stateDir), 'session.key');
  try {
    writeFileSync(file, newSecret(), { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
  return readFileSync(file, 'utf8');
}

/** A token, or for reads the dashboard's session. Browsers attach cookies unasked, so a cookie never writes. */
export async function authenticate({ method, headers }: Request): Promise<Actor> {
  const authorization = headers.get('authorization');
  const secret = authorization?.match(/^Bearer(?: +|$)(.*)$/i)?.[1];
  if (secret !== undefined) return tokenActor(serverRecords(), secret);
  const actor = method === 'GET' || method === 'HEAD' ? await sessionActor(headers) : null;
  if (!actor) throw tokenRefusal('This route needs a token.');
  return actor;
}
