import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';

export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** Writes names of a folder as a .tar.gz that its owner alone can read, and waits until the disk has it. */
export async function createArchive(dir: string, names: string[], file: string): Promise<void> {
  const { create } = await import('tar');
  await pipeline(create({ cwd: dir, gzip: true, strict: true }, names), createWriteStream(file, { mode: 0o600 }));
  const handle = await open(file);
  await handle.sync().finally(() => handle.close());
}

/** Plain files only, and nothing outside `dir`. */
export async function extractArchive(file: string, dir: string): Promise<void> {
  const { extract } = await import('tar');
  extract({
    file,
    cwd: dir,
    // So that nothing is still being written when a fault is thrown, and the caller clears the folder.
    sync: true,
    strict: true,
    preserveOwner: false,
    filter: (_name, entry) => 'type' in entry && entry.type === 'File',
  });
}
