import * as z from 'zod';
import { networkFaultOf } from '@/lib/services/http/network';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import type { SignOn } from '@/lib/system/sign-on';

const documentSchema = z.object({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  jwks_uri: z.url(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(['client_secret_basic']),
});

export interface Discovered {
  discoveryUrl: string;
  /** How the provider takes the client's secret. */
  authentication: 'basic' | 'post';
}

/** Reads the provider's discovery document, within a time limit and with a reason for each failure. */
export async function discover({ issuer }: SignOn): Promise<Discovered> {
  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const failure = (why: string): DeckError =>
    new DeckError(
      'unavailable',
      `The sign-on provider at ${issuer} ${why}.`,
      'Check DECK_OIDC_ISSUER and the network.',
    );
  const signal = AbortSignal.timeout(LIMITS.serviceSeconds * 1000);
  const response = await fetch(discoveryUrl, { signal, cache: 'no-store' }).catch((error: Error) => {
    const { why, message } = networkFaultOf(error);
    throw failure(`could not be reached (${why ?? message})`);
  });
  const document = documentSchema.safeParse(await response.json().catch(() => null)).data;
  if (!document) throw failure(`has no OpenID Connect discovery document (it answered ${response.status})`);
  if (document.issuer.includes('{tenantid}')) {
    const next = "Put your tenant's id in DECK_OIDC_ISSUER: https://login.microsoftonline.com/TENANT_ID/v2.0.";
    throw new DeckError('invalid_input', `The sign-on provider at ${issuer} speaks for every tenant.`, next);
  }
  if (document.issuer.replace(/\/+$/, '') !== issuer) throw failure(`calls itself ${document.issuer}`);
  const takesBasic = document.token_endpoint_auth_methods_supported.includes('client_secret_basic');
  return { discoveryUrl, authentication: takesBasic ? 'basic' : 'post' };
}
