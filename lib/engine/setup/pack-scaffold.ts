import path from 'node:path';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdits, planText } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';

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

export interface NewPack {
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
