import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Takes webhooks and Slack messages on loopback. It gives each of `replies` once, then `200 ok`, as Slack does. */
export async function startReceiver() {
  const [requests, replies] = [[], []];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    requests.push({ path: request.url, headers: request.headers, raw, body: JSON.parse(raw) });
    const { status = 200, headers = {}, body = 'ok', after = null } = replies.shift() ?? {};
    await after;
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/services/hidden-part`,
    requests,
    replies,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
