import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Context } from '@/lib/operations/context';
import { CHECKOUT_TOOLS } from './checkout-tools';
import { createServer } from './server';
import { TOOLS } from './tools';

/** Serves until the client leaves. A gate that still runs is then stopped, and its run recorded as interrupted. */
export async function serveStdio(caller: Context): Promise<void> {
  const leaving = new AbortController();
  const leave = (): void => {
    leaving.abort();
    process.stdin.destroy();
  };
  process.stdin.on('end', leave);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, leave);
  const server = createServer([...TOOLS, ...CHECKOUT_TOOLS], { ...caller, signal: leaving.signal });
  server.server.onerror = (error) => console.error(`deck: ${error.message}`);
  await server.connect(new StdioServerTransport());
}
