import path from 'node:path';
import { isFile } from '@/lib/system/files';
import { isRecord } from '@/lib/system/yaml-read';
import { manifestIn } from './manifest';

const ENDINGS = ['', '.js', '.json', '.node', '.ts', '/index.js', '/index.json', '/index.ts'];

/** The paths in a value of `exports`, under every condition. */
export const targetsOf = (value: unknown): string[] =>
  value && typeof value === 'object'
    ? Object.values(value).flatMap(targetsOf)
    : typeof value === 'string'
      ? [value]
      : [];

/** What the manifest in a folder names for an import of the package itself. Types count where there is nothing else. */
export function entriesOf(dir: string): string[] {
  const { main, exports } = manifestIn(dir);
  const hasPaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
  const all = targetsOf(hasPaths ? exports['.'] : (exports ?? (main || null)));
  const code = all.filter((file) => !/\.d\.[cm]?ts$/.test(file));
  return code.length > 0 ? code : all;
}

/** Whether the package in a folder can be imported. Without `exports`, Node falls back on index.js. */
export function hasEntry(dir: string): boolean {
  const files = [...entriesOf(dir), ...(manifestIn(dir).exports ? [] : ['index.js'])];
  return files.some((file) => ENDINGS.some((end) => isFile(path.join(dir, file + end))));
}
