import type { Db } from '@/db/open';
import { openDatabase } from '@/db/open';
import { locate } from '@/lib/engine/workspace/location';
import { type Context, createContext } from '@/lib/operations/context';
import type { Actor } from '@/lib/operations/roles';
import type { Environment } from '@/lib/system/environment';

/** What `deck serve` hands to the pages and routes that it hosts. */
export interface Runtime {
  env: Environment;
  stateDir: string;
  /** Where people reach the server. */
  address: string;
  /** Fires when the server begins to stop. */
  stopping: AbortSignal;
}

// On globalThis because the CLI and the dashboard are separate bundles in one process.
const shared = globalThis as { deckRuntime?: Runtime };

export function setRuntime(runtime: Runtime): void {
  shared.deckRuntime = runtime;
}

export function runtime(): Runtime {
  shared.deckRuntime ??= developmentRuntime();
  return shared.deckRuntime;
}

/** Under `next dev` nothing has set one. */
function developmentRuntime(): Runtime {
  const env = { cwd: process.cwd(), vars: process.env };
  const address = `http://localhost:${process.env.PORT ?? 3000}`;
  return { env, stateDir: locate(env).stateDir, address, stopping: new AbortController().signal };
}

export const serverRecords = (): Db => openDatabase(runtime().stateDir);
export const serverContext = (actor: Actor): Context => createContext(runtime().env, actor);
