import { authenticate } from '@/lib/server/authenticate';
import { runtime } from '@/lib/server/runtime';
import { sharedFeed } from './feed';

const HEARTBEAT_MS = 15_000;

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  // These two keep Next's compression and nginx's buffers from holding events back.
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/** Server-sent events. With `?since=` (epoch milliseconds) it opens with a change if there has been one since. */
export async function eventStream(request: Request): Promise<Response> {
  await authenticate(request);
  const since = Number(new URL(request.url).searchParams.get('since')) || Date.now();
  const { stopping } = runtime();
  let release = (): void => {};

  const stream = new ReadableStream<string>({
    start(controller) {
      let open = true;
      const end = (): void => {
        if (open) controller.close();
        release();
      };
      // A stream must not outlive its session or token.
      const send = (text: string): void => {
        authenticate(request).then(() => open && controller.enqueue(text), end);
      };
      controller.enqueue('retry: 2000\n\n');
      const leave = sharedFeed().listen(since, (change) => send(`event: change\ndata: ${JSON.stringify(change)}\n\n`));
      const heartbeat = setInterval(() => send(': heartbeat\n\n'), HEARTBEAT_MS);
      release = () => {
        open = false;
        leave();
        clearInterval(heartbeat);
        stopping.removeEventListener('abort', end);
      };
      stopping.addEventListener('abort', end);
      request.signal.addEventListener('abort', end);
      if (stopping.aborted || request.signal.aborted) end();
    },
    cancel: () => release(),
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), { headers: HEADERS });
}
