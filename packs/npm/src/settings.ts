import path from 'node:path';
import { readText } from '@/lib/system/files';
import { valueAt } from '@/lib/system/yaml-read';
import type { ManagerId } from './manager';
import { type Declared, type Manifest, readData } from './manifest';
import { parseSpecifier, type Specifier } from './specifier';

const SETTINGS_FILES: Partial<Record<ManagerId, string>> = { pnpm: 'pnpm-workspace.yaml', berry: '.yarnrc.yml' };

/** What a root's own files say about the dependencies of all its packages. */
export class Settings {
  private readonly data: unknown;
  private readonly npmrc: string;

  constructor(
    readonly root: string,
    readonly manager: ManagerId,
    private readonly manifest: Manifest,
  ) {
    const name = SETTINGS_FILES[manager];
    this.data = name && readData(path.join(root, name));
    this.npmrc = readText(path.join(root, '.npmrc')) ?? '';
  }

  /** Takes the name that a setting has in YAML, and finds it in `.npmrc` too. */
  get(key: string): string | undefined {
    const dashed = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const value = valueAt(this.data, [key]) ?? new RegExp(`^\\s*${dashed}\\s*=\\s*"?(\\w+)`, 'm').exec(this.npmrc)?.[1];
    return value === undefined ? undefined : String(value);
  }

  /** Whether a plain range takes a member of the workspace whose version fits. */
  linksByRange(): boolean {
    if (this.manager !== 'pnpm') return this.get('enableTransparentWorkspaces') !== 'false';
    const set = this.get('linkWorkspacePackages');
    // Up to pnpm 8, it did so by default.
    return set
      ? set !== 'false'
      : /^lockfileVersion: '?[56]/.test(readText(path.join(this.root, 'pnpm-lock.yaml')) ?? '');
  }

  /** What is installed for a dependency of the package in `dir`, after overrides and catalogs. A path is absolute. */
  resolve({ key, spec }: Pick<Declared, 'key' | 'spec'>, dir: string): Specifier {
    const { overrides, resolutions, pnpm } = this.manifest;
    const ofOthers = pnpm.overrides[key] ?? this.textAt('overrides', key) ?? resolutions[key];
    const override = this.manager === 'npm' ? overrides[key] : ofOthers;
    const isOverridden = override !== undefined && !/^[$-]/.test(override);
    const specifier = parseSpecifier(key, this.fromCatalog(key, isOverridden ? override : spec));
    if (specifier.kind !== 'folder') return specifier;
    return { ...specifier, path: path.resolve(isOverridden ? this.root : dir, specifier.path) };
  }

  private fromCatalog(key: string, spec: string): string {
    if (!spec.startsWith('catalog:')) return spec;
    const name = spec.slice('catalog:'.length).trim() || 'default';
    return this.textAt('catalogs', name, key) ?? (name === 'default' ? this.textAt('catalog', key) : undefined) ?? spec;
  }

  private textAt(...keys: string[]): string | undefined {
    const value = valueAt(this.data ?? this.manifest.workspaces, keys);
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  }
}
