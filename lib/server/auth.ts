import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import { nextCookies } from 'better-auth/next-js';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { peekSignInLink, spendSignInLink } from '@/db/queries/accounts';
import { personById } from '@/db/queries/people';
import { accounts, sessions, users, verifications } from '@/db/schema/accounts';
import { actorOf } from '@/lib/operations/accounts/person';
import type { Actor } from '@/lib/operations/roles';
import { hashSecret, newSecret } from '@/lib/system/credentials';
import { errnoOf } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { cookiePrefix } from './destination';
import { runtime, serverRecords } from './runtime';

/** The person whom the request's cookie signs in. */
export async function sessionActor(headers: Headers): Promise<Actor | null> {
  const session = await auth().api.getSession({ headers });
  const person = session && personById(serverRecords(), session.user.id);
  return person && !person.removedAt ? actorOf(person) : null;
}

/** Whom a link would sign in. Looking does not spend it, so a chat preview or a prefetch does no harm. */
export function linkHolder(secret: string): string | null {
  return peekSignInLink(serverRecords(), hashSecret(secret));
}

/** Spends the link and sets the session cookie. False when it is unknown, used or expired. */
export function signInWithLink(secret: string, headers: Headers): Promise<boolean> {
  return auth().api.signInWithLink({ body: { secret }, headers });
}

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

// No HTTP route is mounted for better-auth: deck's own actions are the only way in.
function createAuth(db: Db) {
  const { address, stateDir } = runtime();
  return betterAuth({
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
    plugins: [signInLinks(db), nextCookies()],
  });
}

/** In place of better-auth's magic links, which the CLI could only issue by loading the whole library. */
function signInLinks(db: Db) {
  const options = { method: 'POST', body: z.object({ secret: z.string() }) } as const;
  const signInWithLink = createAuthEndpoint('/sign-in/link', options, async (request) => {
    const { internalAdapter } = request.context;
    const userId = spendSignInLink(db, hashSecret(request.body.secret));
    const user = userId && (await internalAdapter.findUserById(userId));
    if (!user) return false;
    await setSessionCookie(request, { session: await internalAdapter.createSession(user.id), user });
    return true;
  });
  return { id: 'sign-in-links', endpoints: { signInWithLink } } as const;
}

function signingSecret(stateDir: string): string {
  const file = path.join(stateDir, 'session.key');
  try {
    writeFileSync(file, newSecret(), { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
  return readFileSync(file, 'utf8');
}
