import { BlockList, isIP } from 'node:net';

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
  const told = forwardedFor.split(',').at(-1)?.trim() ?? '';
  return isProxied && isIP(told) && NEARBY.check(peer, familyOf(peer)) ? told : peer;
}
