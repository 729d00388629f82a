import path from 'node:path';
import * as z from 'zod';
import { namesIn } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';

const manifestSchema = z.object({ entries: z.array(z.object({ path: z.string() })) }).catch({ entries: [] });

/** The manifests of what is mounted now. */
export function mountManifests(stateDir: string): string[] {
  const dir = path.join(stateDir, 'mounts');
  return namesIn(dir).flatMap((name) => (name.endsWith('.json') ? [path.join(dir, name)] : []));
}

export function mountedFiles(root: string, stateDir: string): Set<string> {
  const entries = mountManifests(stateDir).flatMap((file) => manifestSchema.parse(readJson(file)).entries);
  return new Set(entries.map((entry) => path.resolve(root, entry.path)));
}
