import path from 'node:path';

/** Another version of a file: its git blob id, and its text where deck reads that. */
export interface FileVersion {
  id: string;
  text: string | null;
}

/** Files to read in place of those on disk, by absolute path. Null stands for a file that is not there. */
export type Overlay = ReadonlyMap<string, FileVersion | null>;

let active: Overlay | null = null;

/** Has `files.ts` answer from the overlay for as long as synchronous work lasts. */
export function withOverlay<T>(overlay: Overlay | null, work: () => T): T {
  const outer = active;
  active = overlay;
  try {
    return work();
  } finally {
    active = outer;
  }
}

/** Undefined where the disk decides. */
export const overlaid = (file: string): FileVersion | null | undefined => active?.get(file);

/** The names that the overlay puts into a folder. */
export function overlaidNames(dir: string): string[] {
  const prefix = path.join(dir, path.sep);
  return [...(active ?? [])].flatMap(([file, version]) =>
    version && file.startsWith(prefix) ? file.slice(prefix.length).split(path.sep, 1) : [],
  );
}
