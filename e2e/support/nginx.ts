import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasOpenssl, makeCertificate } from './certificate';
import { PACKAGE_ROOT } from './sandbox';

// Debian keeps it in /usr/sbin, which is not on a user's PATH.
const NGINX = ['nginx', '/usr/sbin/nginx'].find((program) => spawnSync(program, ['-v']).status === 0);
export const hasNginx = NGINX !== undefined && hasOpenssl;

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs deploy/nginx.conf on loopback, changed only where an admin changes it, and by `edits`. Returns its `stop`. */
export async function startNginx(box, { port, upstream, edits = {} }) {
  const dir = box.path(`../nginx-${port}`);
  let site = readFileSync(`${PACKAGE_ROOT}/deploy/nginx.conf`, 'utf8');
  const own = {
    'listen 443': `listen 127.0.0.1:${port}`,
    'http://127.0.0.1:3000': upstream,
    '/etc/ssl/deck/fullchain.pem': `${dir}/cert.pem`,
    '/etc/ssl/deck/privkey.pem': `${dir}/key.pem`,
  };
  for (const [from, to] of Object.entries({ ...own, ...edits })) {
    if (!site.includes(from)) throw new Error(`deploy/nginx.conf no longer has "${from}".`);
    site = site.replace(from, to);
  }
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `daemon off; master_process off; pid nginx.pid; events {}`;
  box.write({ [`${dir}/nginx.conf`]: `${main}\nhttp { access_log off; ${temporary.join(' ')}\n${site}}` });
  makeCertificate(dir, 'deck.example.com');

  const child = spawn(NGINX, ['-p', dir, '-c', 'nginx.conf', '-e', 'stderr'], { env: box.vars });
  const ended = once(child, 'close');
  let errors = '';
  child.stderr.on('data', (text) => {
    errors += text;
  });
  while (!(await isListening(port))) {
    if (child.exitCode !== null) throw new Error(`nginx ended: ${errors}`);
    await sleep(20);
  }
  return () => {
    child.kill();
    return ended;
  };
}

function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}
