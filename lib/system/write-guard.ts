import { AsyncLocalStorage } from 'node:async_hooks';
import { refuseShipped } from './package';

/** Hears of each file before it is read for a change, and may refuse. */
export interface WriteGuard {
  admit(file: string): Promise<void>;
}

interface Guarding {
  guards: AsyncLocalStorage<WriteGuard>;
  hidden: Map<string, { writer: WriteGuard; text: string | null }>;
}

// On globalThis because the CLI and the dashboard are separate bundles in one process.
const shared = globalThis as { deckGuarding?: Guarding };
shared.deckGuarding ??= { guards: new AsyncLocalStorage(), hidden: new Map() };
const { guards, hidden } = shared.deckGuarding;

export const withWriteGuard = <T>(guard: WriteGuard, work: () => Promise<T>): Promise<T> => guards.run(guard, work);
export const currentGuard = (): WriteGuard | undefined => guards.getStore();

/** The safe writes call this. Whoever changes a person's file in another way must too. */
export async function beforeWrite(file: string): Promise<void> {
  refuseShipped(file);
  await currentGuard()?.admit(file);
}

/** Until `showEdits`, everyone in this process but the writer reads `text`, whatever is written to the file. */
export function hideEdit(writer: WriteGuard, file: string, text: string | null): void {
  hidden.set(file, { writer, text });
}

export function showEdits(writer: WriteGuard): void {
  for (const [file, entry] of hidden) if (entry.writer === writer) hidden.delete(file);
}

/** Null for a file that the edit adds. Undefined where no edit is hidden from the caller. */
export function textBeforeEdit(file: string): string | null | undefined {
  const entry = hidden.get(file);
  return entry?.writer === currentGuard() ? undefined : entry?.text;
}
