import type { Source } from '@/lib/system/errors';
import { valueAt } from '@/lib/system/yaml-read';
import type { Workspace } from './workspace';

/** A unit's `url`, else the `remote` that an import wrote. It is as typed, and may hold credentials. */
export function writtenUrl({ descriptor }: Workspace, unit: string): { url: string; source: Source } | null {
  for (const keys of ['url', 'remote'].map((key) => ['repos', unit, key])) {
    const url = valueAt(descriptor.text, keys);
    if (typeof url === 'string' && url.trim()) return { url: url.trim(), source: descriptor.sourceOf(keys) };
  }
  return null;
}
