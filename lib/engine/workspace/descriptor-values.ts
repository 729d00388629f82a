import path from 'node:path';
import type { Source } from '@/lib/system/errors';
import { DeckError } from '@/lib/system/errors';
import { suggestName } from '@/lib/system/nearest';
import { isRecord, valueAt } from '@/lib/system/yaml-read';
import { requireDescriptor, type Workspace } from './workspace';

/** Data for JSON: typed, except that a number which would lose its spelling, such as 1.10, stays text. */
function asJson(text: unknown, typed: unknown): unknown {
  if (Array.isArray(text)) return text.map((item, index) => asJson(item, valueAt(typed, [index])));
  if (!isRecord(text)) return typeof typed === 'number' && JSON.stringify(typed) !== text ? text : (typed ?? null);
  return Object.fromEntries(Object.entries(text).map(([key, item]) => [key, asJson(item, valueAt(typed, [key]))]));
}

/** A descriptor value by dotted key, under the machine overlay. A name may itself hold dots. */
export function descriptorValue(workspace: Workspace, dotted: string): unknown {
  requireDescriptor(workspace);
  const { text, typed } = workspace.data;
  const keys: string[] = [];
  for (const rest = dotted.split('.'); rest.length > 0; ) {
    const here = valueAt(text, keys);
    const last = rest.findLastIndex((_, end) => valueAt(here, [rest.slice(0, end + 1).join('.')]) !== undefined);
    if (last < 0) {
      const message = `The descriptor has no "${[...keys, rest[0]].join('.')}".`;
      throw new DeckError('not_found', message, choicesIn(here, rest[0] ?? ''), workspace.descriptor.sourceOf(keys));
    }
    keys.push(rest.splice(0, last + 1).join('.'));
  }
  return asJson(valueAt(text, keys), valueAt(typed, keys));
}

function choicesIn(value: unknown, key: string): string {
  if (isRecord(value)) return suggestName(key, Object.keys(value));
  if (Array.isArray(value) && value.length > 0) return `Give an index from 0 to ${value.length - 1}.`;
  return 'Nothing stands below the key before it: leave the rest out.';
}

/** The targets with every key that they declare. */
export function declaredTargets({ targets, data }: Workspace): Record<string, unknown>[] {
  return targets.map((target, index) => {
    const declared = asJson(valueAt(data.text, ['targets', index]), valueAt(data.typed, ['targets', index]));
    return { ...(isRecord(declared) ? declared : {}), ...target };
  });
}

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
