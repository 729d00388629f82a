import { digest } from '@/lib/system/names';

/** Set by the server on every request: a page cannot see its own URL. */
export const PATH_HEADER = 'x-deck-path';
export const SIGN_IN = '/sign-in';

const BASE = 'http://deck.invalid';

/** Browsers share cookies among the ports of a host, so each workspace has its own names. */
export const cookiePrefix = (stateDir: string): string => `deck-${digest(stateDir).slice(0, 10)}`;

/** Holds the page that was asked for, because the link from the terminal opens in a new tab. */
export const destinationCookie = (stateDir: string): string => `${cookiePrefix(stateDir)}.destination`;

/** A page of this server to go to after sign-in. Anything else becomes the home page. */
export function localDestination(asked: string | null | undefined): string {
  if (!asked?.startsWith('/') || !URL.canParse(asked, BASE)) return '/';
  const url = new URL(asked, BASE);
  if (url.origin !== BASE || url.pathname.startsWith('//') || url.pathname === SIGN_IN) return '/';
  url.searchParams.delete('_rsc');
  return url.pathname + url.search;
}

export function signInPath(asked: string | null): string {
  const next = localDestination(asked);
  return next === '/' ? SIGN_IN : `${SIGN_IN}?${new URLSearchParams({ next })}`;
}
