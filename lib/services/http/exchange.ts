import { LIMITS } from '@/lib/system/limits';
import { type Attempt, CHECK_ADDRESS, networkFailure, quote, ServiceError, titleOf } from './failure';
import type { Reply } from './service';

/** One try at a request, within one timeout: its redirects, and the whole body of the reply. */
export async function exchange(attempt: Attempt, init: RequestInit): Promise<Reply> {
  const title = titleOf(attempt.service);
  const seconds = attempt.service.timeoutSeconds ?? LIMITS.serviceSeconds;
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    const response = await follow(attempt, { ...init, signal, redirect: 'manual', cache: 'no-store' });
    return { status: response.status, headers: response.headers, text: await readBody(response, title) };
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    if (!signal.aborted) throw networkFailure(error, attempt);
    const next = 'Try again, or raise the source\'s "timeout".';
    throw new ServiceError('unavailable', `${title} did not answer within ${seconds} s.`, next, { fateUnknown: true });
  }
}

async function follow(attempt: Attempt, init: RequestInit): Promise<Response> {
  const { service, isWrite, secrets } = attempt;
  let { url } = attempt;
  for (let hops = 0; hops <= LIMITS.serviceRedirects; hops++) {
    if (url.origin !== service.base.origin) {
      const message = `${titleOf(service)} pointed to ${quote(url.origin, secrets)}, where deck sends no token.`;
      const next = 'If the service has moved there, change its address in the source.';
      throw new ServiceError('unavailable', message, next);
    }
    const response = await fetch(url, init);
    const location = response.headers.get('location');
    // The other redirects would turn a write into a read.
    const followed = isWrite ? [307, 308] : [301, 302, 303, 307, 308];
    if (!location || !followed.includes(response.status)) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  throw new ServiceError('unavailable', `${titleOf(service)} redirects in a circle.`, CHECK_ADDRESS);
}

export async function readBody(response: Response, title: string): Promise<string> {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      bytes += chunk.length;
      if (bytes > LIMITS.serviceReplyBytes) {
        const message = `${title} sent a reply past the limit of ${LIMITS.serviceReplyBytes / 1024 / 1024} MiB.`;
        throw new ServiceError('limit', message, CHECK_ADDRESS, { fateUnknown: true });
      }
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).text();
}
