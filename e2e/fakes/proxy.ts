import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { basic } from './server';

/** A name that only the proxy resolves. */
export const behindProxy = (url) => url.replace('127.0.0.1', 'service.invalid');

/**
 * A forward proxy that wants a password, and takes every host to that port on loopback. As Squid does, it opens tunnels
 * for TLS alone: to the ports in `tlsPorts`. `seen` has "METHOD target" for each request that it let through, and
 * `onwardPorts` the ports from which its tunnels came.
 */
export async function startProxy() {
  const [seen, tlsPorts, onwardPorts] = [[], [], []];
  const isAllowed = ({ headers }) => headers['proxy-authorization'] === basic('ana', 'proxy p@ss');
  const server = createServer((request, response) => {
    if (!isAllowed(request)) return response.writeHead(407).end();
    const { method, headers, url } = request;
    seen.push(`${method} ${url}`);
    const { port, pathname, search } = new URL(url);
    const onward = send({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward).on('error', () => response.writeHead(502).end());
  });
  server.on('connect', (request, socket) => {
    const port = Number(request.url.split(':')[1]);
    if (!isAllowed(request) || !tlsPorts.includes(port))
      return socket.end(`HTTP/1.1 ${isAllowed(request) ? 403 : 407} Refused\r\n\r\n`);
    seen.push(`CONNECT ${request.url}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(port, '127.0.0.1', () => onwardPorts.push(onward.localPort));
    pipeline(socket, onward, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return {
    ...{ host, seen, tlsPorts, onwardPorts },
    url: `http://ana:${encodeURIComponent('proxy p@ss')}@${host}`,
    stop: () => server.close().closeAllConnections(),
  };
}
