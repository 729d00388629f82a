import { errnoOf, messageOf } from '@/lib/system/errors';

const PROXY_FAULT = 'ERR_PROXY';
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

/** In the shape of `fetch`'s own errors. */
export const proxyFailure = (why: string): TypeError =>
  new TypeError('fetch failed', { cause: Object.assign(new Error(why), { code: PROXY_FAULT }) });

interface NetworkFault {
  /** A code or the proxy's fault, which holds nothing of the request. Undefined where there is neither. */
  why: string | undefined;
  /** It may quote the request's address. */
  message: string;
  /** The request may have arrived. */
  fateUnknown: boolean;
}

/** Why a `fetch` got no reply. */
export function networkFaultOf(error: unknown): NetworkFault {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const [code, message] = [errnoOf(cause), messageOf(cause)];
  if (code === PROXY_FAULT) return { why: message, message, fateUnknown: false };
  return { why: code, message, fateUnknown: !NEVER_SENT.includes(code ?? '') };
}

export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}
