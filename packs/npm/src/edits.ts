import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isFile } from '@/lib/system/files';
import { isRecord } from '@/lib/system/yaml-read';
import { manifestFileIn, readData } from './manifest';

type Data = Record<string, unknown>;

/** Remembers files before they change, to put them back. */
export class Edits {
  private readonly before = new Map<string, Buffer | null>();

  watch(file: string): void {
    if (!this.before.has(file)) this.before.set(file, isFile(file) ? readFileSync(file) : null);
  }

  manifest(dir: string, change: (data: Data) => void): void {
    const file = manifestFileIn(dir);
    const data = file && readData(file);
    if (!file || !isRecord(data)) return;
    const was = JSON.stringify(data);
    change(data);
    this.watch(file);
    if (JSON.stringify(data) !== was) writeFileSync(file, `${JSON.stringify(data, null, 2)}\n`);
  }

  undo(): void {
    for (const [file, bytes] of this.before) {
      if (bytes === null) rmSync(file, { force: true });
      else if (!isFile(file) || !bytes.equals(readFileSync(file))) writeFileSync(file, bytes);
    }
  }
}

export function withEdits<T>(work: (edits: Edits) => T): T {
  const edits = new Edits();
  try {
    return work(edits);
  } finally {
    edits.undo();
  }
}

export function removeKeys(data: unknown, keys: readonly string[]): void {
  if (isRecord(data)) for (const key of keys) delete data[key];
}
