import type { Variables } from './environment';
import { DeckError } from './errors';
import { isLoopback } from './server-address';
import { listOf } from './words';

/** The team's OpenID Connect provider. */
export interface SignOn {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** What the button calls it. */
  name: string;
}

export const SIGN_ON_CALLBACK = '/sign-in/callback/oidc';

const NEEDED = ['DECK_OIDC_ISSUER', 'DECK_OIDC_CLIENT_ID', 'DECK_OIDC_CLIENT_SECRET'];

/** Null when none is set. */
export function signOnOf(vars: Variables): SignOn | null {
  const [given = '', clientId = '', clientSecret = ''] = NEEDED.map((name) => vars[name]?.trim());
  const missing = NEEDED.filter((name) => !vars[name]?.trim());
  if (missing.length === NEEDED.length) return null;
  if (missing.length > 0) {
    throw new DeckError('invalid_input', `Single sign-on lacks ${listOf(missing)}.`, `Set ${listOf(NEEDED)}, or none.`);
  }
  // Providers show the address of the discovery document more often than the issuer's.
  const issuer = given.replace(/\/*(\.well-known\/openid-configuration)?$/, '');
  const url = URL.canParse(issuer) ? new URL(issuer) : null;
  if (!url || url.username || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(issuer)))) {
    const next = "Give the provider's issuer, such as https://id.example.com.";
    throw new DeckError('invalid_input', 'DECK_OIDC_ISSUER is not a plain https address.', next);
  }
  return { issuer, clientId, clientSecret, name: vars.DECK_OIDC_NAME?.trim() || url.hostname };
}
