import { AsyncLocalStorage } from 'node:async_hooks';
import { refuseShipped } from './package';

/** Hears of each file before it is read for a change, and may refuse. */
export interface WriteGuard {
  admit(file: string): Promise<void>;
}

interface Guarding {
  guards: AsyncLocalStorage<WriteGuard>;
  veiled: Map<string, { writer: WriteGuard; text: string | null }>;
}

// On globalThis because the CLI and the dashboard are separate bundles in one process.
const shared = globalThis as { deckGuarding?: Guarding };
shared.deckGuarding ??= { guards: new AsyncLocalStorage(), veiled: new Map() };
const { guards, veiled } = shared.deckGuarding;

export const guarded = <T>(guard: WriteGuard, work: () => Promise<T>): Promise<T> => guards.run(guard, work);
export const currentGuard = (): WriteGuard | undefined => guards.getStore();

/** The safe writes call this. Whoever changes a person's file in another way must too. */
export async function beforeWrite(file: string): Promise<void> {
  refuseShipped(file);
  await currentGuard()?.admit(file);
}

/** Until `unveil`, everyone in this process but the writer reads `text`, whatever is written to the file. */
export function veil(writer: WriteGuard, file: string, text: string | null): void {
  veiled.set(file, { writer, text });
}

export function unveil(writer: WriteGuard): void {
  for (const [file, entry] of veiled) if (entry.writer === writer) veiled.delete(file);
}

export function veilOver(file: string): { text: string | null } | undefined {
  const entry = veiled.get(file);
  return entry?.writer === currentGuard() ? undefined : entry;
}

export const isAnyVeiled = (): boolean => veiled.size > 0;
