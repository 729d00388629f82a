import type { Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Watches a server's requests, and returns the way to close it: those under way may finish, and the answer is how many
 * were cut off. Node alone would also wait for sockets that a browser opened ahead and never used.
 */
export function drainer(server: Server): (graceMs: number) => Promise<number> {
  const underWay = new Set<ServerResponse>();
  server.on('request', (_request, response) => {
    underWay.add(response);
    response.once('close', () => underWay.delete(response));
    if (!server.listening) response.setHeader('connection', 'close');
  });
  return async (graceMs) => {
    const closed = new Promise((resolve) => server.close(resolve));
    const deadline = Date.now() + graceMs;
    do await sleep(25);
    while (underWay.size > 0 && Date.now() < deadline);
    const cut = underWay.size;
    server.closeAllConnections();
    await closed;
    return cut;
  };
}
