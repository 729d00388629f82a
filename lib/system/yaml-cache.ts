import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packagePath } from './package';

/** A shorter file is parsed in about the time that finding its copy takes. */
const SHORTEST_CACHED = 1024;
const NAME_LENGTH = 160;

let settings: { dir: () => string; build: string } | null = null;

/** For a process too short to gain from its own memory. `build` changes whenever deck's code does. */
export function cacheYamlOnDisk(dir: () => string, build: string): void {
  settings = { dir, build };
}

/** What was worked out from a file's text, on disk. It stands in for that very text alone: no clock or size is trusted. */
export class YamlCacheEntry {
  private constructor(
    private readonly stem: string,
    private readonly mode: number,
    private readonly key: Buffer,
  ) {}

  /** One for each path, so that edits do not pile up. The build makes those of the packs that ship. */
  static of(file: string, content: string): YamlCacheEntry | null {
    if (!settings) return null;
    const shipped = `${packagePath('packs')}${path.sep}`;
    const isShipped = file.startsWith(shipped);
    if (!isShipped && content.length < SHORTEST_CACHED) return null;
    const name = (isShipped ? file.slice(shipped.length) : file).replace(/[^\w.-]/g, '_').slice(-NAME_LENGTH);
    const key = Buffer.from(`${settings.build} ${content.length}\n${content}`);
    // A person's file may be private; what ships is read by every user of the machine.
    return isShipped
      ? new YamlCacheEntry(packagePath('dist', 'yaml-cache', name), 0o644, key)
      : new YamlCacheEntry(path.join(settings.dir(), name), 0o600, key);
  }

  read<T>(part: string): T | undefined {
    try {
      const bytes = readFileSync(/* turbopackIgnore: true */ `${this.stem}.${part}`);
      const isCurrent = this.key.equals(bytes.subarray(0, this.key.length));
      return isCurrent ? JSON.parse(bytes.toString('utf8', this.key.length)) : undefined;
    } catch {
      return undefined;
    }
  }

  write(part: string, value: unknown): void {
    // JSON has no `.inf`, `!!set` or `!!binary`. A file with one is parsed each time.
    if (!isJson(value)) return;
    const tempFile = `${this.stem}.${process.pid}`;
    try {
      mkdirSync(path.dirname(tempFile), { recursive: true });
      try {
        writeFileSync(tempFile, Buffer.concat([this.key, Buffer.from(JSON.stringify(value))]), { mode: this.mode });
        renameSync(tempFile, `${this.stem}.${part}`);
      } finally {
        rmSync(tempFile, { force: true });
      }
    } catch {
      // A full or read-only disk costs time, and no answer.
    }
  }
}

function isJson(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (Array.isArray(value)) return value.every(isJson);
  return (
    typeof value === 'object' && Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isJson)
  );
}
