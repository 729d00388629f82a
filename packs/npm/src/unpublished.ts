import { isInCheckout } from '@/packs/support/checkout';
import { tryTool } from '@/packs/support/script';
import type { Edge } from './installed';
import type { ManagerId } from './manager';
import type { Root } from './root';
import { satisfies } from './specifier';

/** Each manager asks by itself, since only it knows the project's registries and tokens. */
const LIST_VERSIONS: Record<ManagerId, (name: string) => string[]> = {
  npm: (name) => ['view', name, 'versions', '--json'],
  pnpm: (name) => ['view', name, 'versions', '--json'],
  yarn: (name) => ['info', name, 'versions', '--json'],
  berry: (name) => ['npm', 'info', name, '--fields', 'versions', '--json'],
  bun: (name) => ['info', name, 'versions', '--json'],
};

/** The last is all that Yarn 1 says. */
const UNKNOWN_NAME = /\bE?404\b|invalid response from npm/i;

/** Whether it asks the registry for a version of another checkout's upstream that is not there yet. */
export function isUnpublished(root: Root, { link, specifier }: Edge): boolean {
  if (!link || (specifier.kind !== 'range' && specifier.kind !== 'alias') || isInCheckout(link.dir)) return false;
  const args = LIST_VERSIONS[root.manager](specifier.name);
  const { stdout, stderr } = tryTool(root.program, args, { cwd: root.dir, vars: root.vars });
  // The managers wrap the list in different ways.
  const versions = stdout.match(/(?<=")\d+\.\d+\.\d+[\w.+-]*(?=")/g);
  if (!versions) return UNKNOWN_NAME.test(stdout + stderr);
  return !versions.some((version) => satisfies(version, specifier.range));
}
