import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import { bodyTooLarge } from '@/lib/server/api/request-body';
import { LIMITS } from '@/lib/system/limits';
import { failureOf, type HttpFailure } from './problem';

export interface Addresses {
  /** What the server listens on. */
  host: string;
  publicUrl: URL | null;
}

type Incoming = Pick<IncomingMessage, 'method' | 'url' | 'headers'>;

const SET_PUBLIC_URL = 'If people reach deck at that address, set DECK_PUBLIC_URL to it and start "deck serve" again.';

export const parseUrl = (text: string): URL | null => (URL.canParse(text) ? new URL(text) : null);

/** Why a request is turned away before it reaches any page or route; null when it may pass. */
export function refusalOf(request: Incoming, addresses: Addresses): HttpFailure | null {
  const { host = '', origin } = request.headers;
  if (!isOwnHost(host, addresses)) {
    return { code: 'forbidden', message: `This server does not answer to the host "${host}".`, next: SET_PUBLIC_URL };
  }
  if (!isWellFormed(request.url ?? '')) {
    const next = 'Percent-encode each name in the path: the id 100% is written 100%25.';
    return { code: 'invalid_input', message: 'The path of this request is not well formed.', next };
  }
  if (hasEmptyName(request.url ?? '')) {
    const next = 'Check that each name in it is set, and percent-encode it: the id #31 is written %2331.';
    return { code: 'invalid_input', message: 'The path of this request has an empty part.', next };
  }
  if (request.method === 'GET' || request.method === 'HEAD') return null;
  if (isCrossOrigin(request, addresses)) {
    const message = `A page of ${origin ?? 'another site'} may not write to this server.`;
    return { code: 'forbidden', message, next: SET_PUBLIC_URL };
  }
  // The API knows which of its operations take uploads.
  const limit = request.url?.startsWith('/api/v1/') ? LIMITS.uploadBodyBytes : LIMITS.requestBodyBytes;
  return Number(request.headers['content-length']) > limit ? failureOf(bodyTooLarge(limit)) : null;
}

/** A foreign name is how a web page reaches a local server (DNS rebinding). A bare IP address cannot be rebound. */
function isOwnHost(header: string, { host, publicUrl }: Addresses): boolean {
  const name = parseUrl(`http://${header}`)?.hostname;
  if (!name) return false;
  const names = ['localhost', host.toLowerCase(), hostname().toLowerCase(), publicUrl?.hostname];
  return names.includes(name) || isIP(name.replace(/^\[|\]$/g, '')) !== 0;
}

function isWellFormed(url: string): boolean {
  try {
    return decodeURIComponent(url.split('?')[0] ?? '').startsWith('/');
  } catch {
    return false;
  }
}

/** Next would answer with a redirect, which curl counts as a success. It reads a backslash as a slash. */
const hasEmptyName = (url: string): boolean => /^\/api\/v1(?=\/)[^?]*(\/\/|\\|\/(\?|$))/.test(url);

/** The port counts: cookies ignore it, so a page on another port of this host would be sent the session. */
function isCrossOrigin({ headers }: Incoming, { publicUrl }: Addresses): boolean {
  if (headers.origin === undefined) return ['cross-site', 'same-site'].includes(headers['sec-fetch-site'] ?? '');
  return headers.origin !== publicUrl?.origin && parseUrl(headers.origin)?.host !== headers.host?.toLowerCase();
}

/** A script runs only if it carries this reply's nonce, or was loaded by one that does. */
const policyWith = (nonce: string): string =>
  [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'`,
    "style-src 'self'",
    // Charts and the graph are placed by style attributes, which can carry no nonce.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');

export function setSecurityHeaders(request: IncomingMessage, response: ServerResponse): void {
  const policy = policyWith(randomBytes(16).toString('base64'));
  // Next takes the nonce for its scripts from the request.
  request.headers['content-security-policy'] = policy;
  response.setHeader('content-security-policy', policy);
  // Not no-referrer: under it a form's Origin is "null".
  response.setHeader('referrer-policy', 'same-origin');
  response.setHeader('x-content-type-options', 'nosniff');
}

/** Set by the server on every request, over whatever the client sent. */
export const CLIENT_HEADER = 'x-deck-client';

const NEARBY = new BlockList();
for (const range of ['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '::1/128', 'fc00::/7']) {
  const [network = '', prefix] = range.split('/');
  NEARBY.addSubnet(network, Number(prefix), familyOf(network));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

/** Whom the sign-in rate limit counts. Only a nearby proxy is believed, and only in the entry that it added itself. */
export function clientAddress(peer: string, forwardedFor: string, isProxied: boolean): string {
  const forwarded = forwardedFor.split(',').at(-1)?.trim() ?? '';
  return isProxied && isIP(forwarded) && NEARBY.check(peer, familyOf(peer)) ? forwarded : peer;
}
