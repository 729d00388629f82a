import path from 'node:path';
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

/** A remote as it may be shared: without user, password, query or a folder of this machine. */
export function describeRemote(url: string): { remote?: string | undefined; remote_id: string | undefined } {
  const idOf = (place: string): string | undefined =>
    place.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '') || undefined;
  if (/^(file:|[/~]|\.\.?(\/|$))/.test(url)) return { remote_id: idOf(path.basename(url)) };
  // The user "git" names no person, and SSH hosts need it.
  const remote = url
    .trim()
    .replace(/^([a-z][\w+.:-]*:\/\/)?(.*)@/is, (_, scheme = '', user) => scheme + (user === 'git' ? 'git@' : ''))
    .replace(/[?#].*$/s, '');
  return {
    remote: remote || undefined,
    remote_id: idOf(remote.replace(/^(?:.*:\/\/[^/]*\/|[^/]*:\/?)/, '')),
  };
}
