import type { Variables } from '@/lib/system/environment';
import { isLoopback } from '@/lib/system/server-address';

const ownOrigins = new Set<string>();

/** For a server's requests to itself, which carry a person's session. */
export function neverProxy(origin: string): void {
  ownOrigins.add(origin);
}

/**
 * Makes `fetch` follow the proxy variables, which Node's own does not. It is the global one, because the libraries for
 * single sign-on take no other. The agent is loaded by the first request that needs it.
 */
export function followProxyVariables(vars: Variables): void {
  const read = (name: string): string => (vars[name] || vars[name.toUpperCase()] || '').trim();
  const proxies = { httpProxy: read('http_proxy'), httpsProxy: read('https_proxy'), noProxy: read('no_proxy') };
  if (!proxies.httpProxy && !proxies.httpsProxy) return;
  const direct = globalThis.fetch;
  let proxied: Promise<typeof fetch> | undefined;
  globalThis.fetch = async (input, init) => {
    const { origin } = new URL(input instanceof Request ? input.url : input);
    // To a proxy, loopback is the proxy's own machine.
    if (isLoopback(origin) || ownOrigins.has(origin)) return direct(input, init);
    proxied ??= import('./proxy-agent').then(({ throughProxies }) => throughProxies(direct, proxies));
    return (await proxied)(input, init);
  };
}
