import path from 'node:path';
import { configFile, readDetect } from '@/lib/engine/workspace/pack-detect';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { type Environment, resolvePath, splitPaths } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdits, planText } from '@/lib/system/file-plan';
import { isFile, readText } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';
import { isRecord, parseYaml } from '@/lib/system/yaml-read';
import { asTyped, renderYaml, Verbatim } from '@/lib/system/yaml-render';

/** A starting file that ships with deck. */
export function builtInTemplate(...parts: string[]): string {
  const file = packagePath('packs', 'core', 'templates', ...parts);
  const text = readText(file);
  if (text !== null) return text;
  throw new DeckError('unavailable', 'This file is missing from the installation.', 'Install deck again.', { file });
}

/** Refuses a name that could not be one folder. */
export function requireFolderName(kind: string, name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.+@-]{0,99}$/u.test(name)) return name;
  const next = 'Use up to 100 letters, digits, "-", "_" and ".", starting with a letter or digit.';
  throw new DeckError('invalid_input', `"${name.slice(0, 110)}" cannot be the name of a ${kind}.`, next);
}

interface NewPack {
  dir: string;
  name: string;
  description?: string | undefined;
  scope?: string | undefined;
}

/** The files of an empty pack. Those that exist are kept. */
export function planPack({ dir, name, description, scope }: NewPack): PlannedFile[] {
  const manifest = {
    name: name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-'),
    description: description ?? `Gates and decisions for ${name}`,
    version: '0.1.0',
    keywords: ['deck', 'pack'],
  };
  const starter = (config: string): string => builtInTemplate('pack', 'config', `${config}.yaml`);
  const detect = configFile(dir, 'detect');
  return [
    planText(path.join(dir, '.claude-plugin', 'plugin.json'), `${JSON.stringify(manifest, null, 2)}\n`),
    scope
      ? planEdits(detect, [{ set: ['scope'], value: scope }], starter('detect'))
      : planText(detect, starter('detect')),
    ...['gates', 'toggles', 'profiles'].map((config) => planText(configFile(dir, config), starter(config))),
    // git keeps no empty folder.
    planText(path.join(dir, 'rules', '.gitkeep'), ''),
  ];
}

type TemplateName = 'workspace.yaml' | 'toggles.yaml';

export const templateFile = (packDir: string, name: TemplateName): string =>
  path.join(packDir, 'templates', 'workspace', name);

/** The packs that may hold a template before there is a descriptor, weakest first. */
export function templatePacks(env: Environment, collections: readonly string[], workspace: string | null): string[] {
  const named = splitPaths(env.vars.DECK_PACKS).map((dir) => resolvePath(env, env.cwd, dir));
  const layers = (workspace ? [ALL, workspace] : [ALL]).flatMap((owner) =>
    collections.map((collection) => path.join(collection, '_workspaces', owner, NO_SCOPE)),
  );
  return [...named.filter((dir) => !readDetect(dir, []).scope), ...layers];
}

/** The strongest pack's template, else deck's own. `file` is null for deck's own. */
export function startingText(packs: readonly string[], name: TemplateName): { text: string; file: string | null } {
  const file = packs.map((dir) => templateFile(dir, name)).findLast(isFile);
  if (!file) return { text: builtInTemplate('workspace', name), file: null };
  const text = readText(file) ?? '';
  parseYaml(file, text);
  return { text, file };
}

// Dotted keys, with * for one name or index.
const keyPattern = (...keys: string[]): RegExp =>
  new RegExp(`^(${keys.join('|').replaceAll('.', '\0').replaceAll('*', '[^\0]*')})$`);
const MACHINE_KEYS = keyPattern(
  'packs_root',
  'paths',
  'targets',
  '(scopes.*.)?backlog.*.(user|token)',
  'repos.*.(remote|revision)',
);
const PATH_KEYS = keyPattern(
  'repos.*.path',
  'packs.*',
  'requires(_files)?.*',
  'metrics_dir',
  '(scopes.*.)?(backlog|lives_in).*.file',
);

/** A descriptor for another machine: the team's facts, without what belongs to this machine or person. */
export function templateFrom({ descriptor, scopes }: Workspace): { text: string; leftOut: string[] } {
  const leftOut: string[] = [];
  const travels = (value: unknown, keys: string[]): boolean => {
    const key = keys.join('\0');
    const isLocal = MACHINE_KEYS.test(key) || (PATH_KEYS.test(key) && /^[/~]/.test(String(value)));
    if (isLocal && value !== null) leftOut.push(keys.join('.'));
    return !isLocal;
  };
  const copy = (value: unknown, keys: string[]): unknown => {
    if (!Array.isArray(value) && (!isRecord(value) || value instanceof Verbatim)) return value;
    const entries = Object.entries(value)
      .filter(([key, item]) => travels(item, [...keys, key]))
      .map(([key, item]) => [key, copy(item, [...keys, key])] as const);
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  };
  const data = copy(asTyped(descriptor.text, descriptor.typed), []);
  for (const scope of scopes.values()) {
    if (scope.yaml.file !== descriptor.file) leftOut.push(`scopes.${scope.name} (its scope.yaml is in the collection)`);
  }
  const header = [
    '# "deck init" and "deck setup" start a new descriptor from this file.',
    ...(leftOut.length > 0 ? ['# Left out, because each machine or person has their own:'] : []),
    ...leftOut.map((key) => `#   ${key.replace(/\s/g, ' ')}`),
  ];
  return { text: `${header.join('\n')}\n${renderYaml(isRecord(data) ? data : {})}`, leftOut };
}
