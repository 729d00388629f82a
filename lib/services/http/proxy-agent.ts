import { EnvHttpProxyAgent } from 'undici';
import { errnoOf } from '@/lib/system/errors';
import type { Proxies } from './network';
import { proxyFailure } from './network';

/** A `fetch` that goes through the proxies. Its errors tell the proxy's faults from the service's, and hold no password. */
export function throughProxies(direct: typeof fetch, { httpProxy, httpsProxy, noProxy }: Proxies): typeof fetch {
  const [http, https] = [urlOf(httpProxy, 'HTTP_PROXY'), urlOf(httpsProxy, 'HTTPS_PROXY')];
  // Proxies often allow a tunnel to port 443 alone, so plain HTTP is forwarded.
  const options = { httpProxy: http?.href ?? '', httpsProxy: https?.href ?? '', noProxy, proxyTunnel: false };
  const dispatcher = new EnvHttpProxyAgent(options);
  const proxies = [http, https].filter((url) => url !== null);
  return (input, init) =>
    direct(input, { ...init, dispatcher } as RequestInit).catch((error: unknown) => {
      // A host that is passed by may have the proxy's port.
      const { port } = new URL(input instanceof Request ? input.url : input);
      const suspects = proxies.filter((proxy) => !port || proxy.port !== port);
      const fault = causesOf(error)
        .map((cause) => faultOf(cause, suspects))
        .find(Boolean);
      throw fault ? proxyFailure(fault) : error;
    });
}

/** As curl and git read it: the scheme may be left out. */
function urlOf(given: string, variable: string): URL | null {
  if (!given) return null;
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  if (url && ['http:', 'https:', 'socks5:'].includes(url.protocol)) return url;
  throw proxyFailure(`${variable} is not an address such as http://proxy.example.com:3128`);
}

function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  return [error, ...(error instanceof AggregateError ? error.errors : [error.cause]).flatMap(causesOf)];
}

function faultOf(cause: Error & { hostname?: string; port?: number }, proxies: readonly URL[]): string | undefined {
  const status = /^Proxy .*\((\d{3})\)/.exec(cause.message)?.[1];
  if (status) return `the proxy answered ${status}${status === '407' ? ', and wants a user and password' : ''}`;
  const proxy = proxies.find(({ hostname, port }) => hostname === cause.hostname || port === String(cause.port));
  return proxy && `${errnoOf(cause)} at the proxy ${proxy.host}`;
}
