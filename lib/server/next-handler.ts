import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import type next from 'next';
import { DeckError } from '@/lib/system/errors';
import { isFile } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const webDir = (): string => packagePath('dist', 'web');
const manifest = (): string => path.join(webDir(), '.next', 'required-server-files.json');

export function requireDashboard(): void {
  if (isFile(manifest())) return;
  throw new DeckError('unavailable', 'The dashboard is not built.', `Run "npm run build" in ${packagePath()}.`);
}

/** Starts the built dashboard as its generated server.js would, but leaves the socket to us. */
export async function loadNextHandler(own: URL): Promise<Handler> {
  const { config } = JSON.parse(readFileSync(manifest(), 'utf8'));
  Object.assign(process.env, {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config),
    // After a server action redirects, Next fetches the next page from here.
    __NEXT_PRIVATE_ORIGIN: own.origin,
  });
  const createApp: typeof next = createRequire(path.join(webDir(), 'package.json'))('next');
  const app = createApp({ dev: false, dir: webDir(), conf: config, hostname: 'localhost', port: Number(own.port) });
  // Next prints how long its config took, whatever `quiet` says.
  const { log } = console;
  console.log = () => {};
  await app.prepare().finally(() => {
    console.log = log;
  });
  return app.getRequestHandler();
}
