import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser/lib/esm/main.js';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { readJson, readText } from '@/lib/system/files';
import type { MountChange, MountDraft } from './change';
import { markOf, readBytes } from './disk';
import type { PluginEntry } from './manifest';

export const SETTINGS_FILE = '.claude/settings.local.json';

export type WantedPlugin = Pick<PluginEntry, 'repo' | 'plugins' | 'marketplace' | 'marketplace_source' | 'pack'>;

const GROUPS = ['enabledPlugins', 'extraKnownMarketplaces'] as const;
const group = z.record(z.string(), z.unknown()).optional();
const settingsSchema = z.looseObject({ enabledPlugins: group, extraKnownMarketplaces: group });
const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

interface Key {
  group: (typeof GROUPS)[number];
  name: string;
  value: unknown;
}

function keysOf({ plugins, marketplace, marketplace_source: source }: WantedPlugin): Key[] {
  const value = source === undefined ? undefined : { source };
  return [
    ...plugins.map((name): Key => ({ group: 'enabledPlugins', name, value: true })),
    ...(marketplace ? [{ group: 'extraKnownMarketplaces' as const, name: marketplace, value }] : []),
  ];
}

const hasKey = (entries: readonly WantedPlugin[], key: Key): boolean =>
  entries.flatMap(keysOf).some(({ group, name }) => group === key.group && name === key.name);

const dataOf = (text: string | null): z.infer<typeof settingsSchema> =>
  settingsSchema.parse(JSON.parse(text?.trim() || '{}'));

/** Makes one settings file hold what a task wants, and takes back what it no longer does. A person's entries stay theirs. */
export function syncSettings(
  change: MountChange,
  draft: MountDraft,
  file: string,
  wanted: readonly WantedPlugin[],
): void {
  const planned = change.planned(file);
  const before = planned === undefined ? readSettings(file) : (planned?.toString() ?? null);
  const at = ({ plugins }: MountDraft): PluginEntry[] => plugins.filter(({ path }) => path === file);
  const [mine, theirs] = [at(draft), change.othersThan(draft.manifest.task).flatMap(at)];
  const [first] = [...mine, ...theirs];
  const original = first ? first.original : before;
  const present = dataOf(before);
  const isDecks = (key: Key): boolean =>
    present[key.group]?.[key.name] === undefined || hasKey([...mine, ...theirs], key);

  const entries = wanted.flatMap((each): PluginEntry[] => {
    const keys = keysOf(each).filter(isDecks);
    const named = (group: Key['group']): string[] => keys.filter((key) => key.group === group).map(({ name }) => name);
    const [plugins, [marketplace = null]] = [named('enabledPlugins'), named('extraKnownMarketplaces')];
    return keys.length > 0 ? [{ kind: 'plugin', ...each, path: file, plugins, marketplace, original }] : [];
  });
  draft.plugins = [...draft.plugins.filter(({ path }) => path !== file), ...entries];

  let text = before?.trim() ? before : '{}\n';
  const set = (keys: string[], value: unknown): void => {
    text = applyEdits(text, modify(text, keys, value, FORMAT));
  };
  for (const key of mine.flatMap(keysOf)) {
    const now = present[key.group]?.[key.name];
    const isUntouched = now !== undefined && (key.value === undefined || isDeepStrictEqual(now, key.value));
    if (isUntouched && !hasKey([...entries, ...theirs], key)) set([key.group, key.name], undefined);
  }
  for (const { group, name, value } of entries.flatMap(keysOf))
    if (dataOf(text)[group]?.[name] === undefined) set([group, name], value);
  for (const name of GROUPS)
    if (first && isDeepStrictEqual(dataOf(text)[name], {}) && !dataOf(original)[name]) set([name], undefined);

  if (isDeepStrictEqual(dataOf(text), present)) return;
  const after = isDeepStrictEqual(dataOf(text), dataOf(original)) ? original : text;
  change.write(file, markOf(file), after === null ? null : Buffer.from(after));
}

/** Byte for byte, since that is how they are put back. */
function readSettings(file: string): string | null {
  const text = readText(file);
  if (text === null) return null;
  if (!text.trim() || settingsSchema.safeParse(readJson(file)).success) return readBytes(file).toString();
  const message = `These settings must be an object, and so must ${GROUPS.join(' and ')} in it.`;
  throw new DeckError('invalid_file', message, 'Correct the file.', { file });
}
