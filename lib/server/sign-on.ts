import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import type { Db } from '@/db/open';
import { dropInvitationsOf, personById } from '@/db/queries/accounts';
import { isMachineOwner } from '@/lib/operations/accounts/person';
import { type Discovered, discover } from '@/lib/services/oidc';
import { isDeckError } from '@/lib/system/errors';
import { SIGN_ON_CALLBACK, type SignOn, signOnOf } from '@/lib/system/sign-on';
import { sessionOptions } from './auth';
import { localDestination, SIGN_IN } from './destination';
import { runtime, serverRecords } from './runtime';

const PROVIDER = 'oidc';

export const serverSignOn = (): SignOn | null => signOnOf(runtime().env.vars);

/** Sends the browser to the provider. By a link, because the pages' policy keeps a form from leaving this origin. */
export function startSignOn({ url, headers }: Request): Promise<Response> {
  const next = localDestination(new URL(url).searchParams.get('next'));
  return withProvider(async ({ api }) => {
    const body = { provider: PROVIDER, callbackURL: new URL(next, runtime().address).href };
    const started = await api.signInSocial({ body, headers, returnHeaders: true });
    const cookies = started.headers.getSetCookie().map((cookie): [string, string] => ['set-cookie', cookie]);
    return redirect(started.response.url ?? SIGN_IN, cookies);
  });
}

/** Where the provider sends the browser back. The request's own URL does not hold the public address. */
export function finishSignOn({ url, headers }: Request): Promise<Response> {
  const callback = new URL(SIGN_ON_CALLBACK + new URL(url).search, runtime().address);
  return withProvider(({ handler }) => handler(new Request(callback, { headers })));
}

const redirect = (location: string, more: [string, string][] = []): Response =>
  new Response(null, { status: 307, headers: [['location', location], ['cache-control', 'no-store'], ...more] });

type Instance = ReturnType<typeof createSignOn>;
const instances = new WeakMap<Db, Instance>();

/** An instance apart from the one that checks sessions, so that a provider which is down holds up no page. */
async function withProvider(work: (instance: Instance) => Promise<Response>): Promise<Response> {
  const [db, signOn] = [serverRecords(), serverSignOn()];
  if (!signOn) return redirect(SIGN_IN);
  try {
    const instance = instances.get(db) ?? createSignOn(db, signOn, await discover(signOn));
    instances.set(db, instance);
    return await work(instance);
  } catch (error) {
    instances.delete(db);
    console.error(isDeckError(error) ? `${error.message} ${error.next}` : error);
    return redirect(`${SIGN_IN}?error=provider_unavailable`);
  }
}

function createSignOn(db: Db, { issuer, clientId, clientSecret }: SignOn, discovered: Discovered) {
  const options = sessionOptions(db);
  const provider = { providerId: PROVIDER, clientId, clientSecret, scopes: ['openid', 'email'], ...discovered };
  return betterAuth({
    ...options,
    basePath: SIGN_IN,
    onAPIError: { errorURL: SIGN_IN },
    // Its own would count everybody behind a proxy as one. The provider limits what can be guessed.
    rateLimit: { enabled: false },
    // In a cookie, so that a stranger who starts a sign-on stores nothing.
    account: { storeStateStrategy: 'cookie', updateAccountOnSignIn: false },
    user: { ...options.user, validateUserInfo: ({ user }) => refusalOf(db, user) },
    databaseHooks: {
      ...options.databaseHooks,
      account: {
        create: {
          // deck never calls the provider for a person, so it keeps none of their tokens.
          before: async (tie) => ({ data: { ...tie, accessToken: null, refreshToken: null, idToken: null } }),
          after: async ({ userId }) => dropInvitationsOf(db, userId),
        },
      },
    },
    plugins: [
      genericOAuth({
        config: [
          {
            ...provider,
            disableSignUp: true,
            requireIdTokenVerification: true,
            mapProfileToUser: (claims) => ({ emailVerified: isVouchedFor(claims) }),
            // Another provider's subject is another person.
            accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ''),
          },
        ],
      }),
    ],
  });
}

/**
 * Microsoft Entra ID sends no `email_verified`, and lets an admin give an account any address. Its `xms_edov` says that
 * the address is in a domain that the account's tenant has proven to own.
 */
function isVouchedFor({ email_verified, xms_edov }: Record<string, unknown>): boolean {
  return ['true', '1'].includes(String(email_verified ?? xms_edov).toLowerCase());
}

/** At every sign-on, not only the first: the provider must vouch for the very address that was invited. */
function refusalOf(db: Db, claims: { id?: string; email?: string; emailVerified?: boolean }) {
  const person = claims.id ? personById(db, claims.id) : undefined;
  if (!person || person.removedAt || isMachineOwner(person) || person.email !== claims.email) {
    return { error: 'signup_disabled' };
  }
  return claims.emailVerified ? undefined : { error: 'email_not_verified' };
}
