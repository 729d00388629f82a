import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { modeOf } from './disk';

export const partOf = (file: string): string => `${file}.deck-part`;

/**
 * Replaces a file in one step. The part has a fixed name, unlike that of `writeText`,
 * so that whoever finishes a killed change finds it and leaves nothing behind in a person's repository.
 */
export function replaceFile(file: string, content: Buffer | string, mode?: number): void {
  const part = partOf(file);
  const kept = mode ?? (existsSync(file) ? modeOf(file) : undefined);
  mkdirSync(path.dirname(file), { recursive: true });
  rmSync(part, { force: true });
  try {
    writeFileSync(part, content, { flush: true, mode: kept });
    if (kept !== undefined) chmodSync(part, kept);
    renameSync(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}
