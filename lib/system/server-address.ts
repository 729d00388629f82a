import { rmSync } from 'node:fs';
import path from 'node:path';
import { namesIn, readText, writeText } from './files';
import { isAlive } from './processes';

const serversDir = (stateDir: string): string => path.join(stateDir, 'servers');

/** Leaves the address where other commands find it, in a file named by the pid. Returns the way to take it back. */
export async function announceServer(stateDir: string, address: string): Promise<() => void> {
  const file = path.join(serversDir(stateDir), String(process.pid));
  await writeText(file, `${address}\n`);
  return () => rmSync(file, { force: true });
}

/** The address of a server that runs on this state folder. One that was killed leaves its file behind. */
export function runningAddress(stateDir: string): string | null {
  const pid = namesIn(serversDir(stateDir)).findLast((name) => /^\d+$/.test(name) && isAlive(Number(name)));
  return (pid && readText(path.join(serversDir(stateDir), pid))?.trim()) || null;
}

export const isLoopback = (origin: string): boolean =>
  /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(origin).hostname);
