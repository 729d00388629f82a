import npa from 'npm-package-arg';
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

/** Whether it asks for a version or a tag of another checkout's upstream that is not there yet. */
export function isUnpublished(root: Root, { link, spec, specifier }: Edge): boolean {
  if (!link || isInCheckout(link.dir)) return false;
  if (specifier.kind === 'git') return lacksTag(root, spec);
  if (specifier.kind !== 'range' && specifier.kind !== 'alias') return false;
  const args = LIST_VERSIONS[root.manager](specifier.name);
  const { stdout, stderr } = tryTool(root.program, args, { cwd: root.dir, vars: root.vars });
  // The managers wrap the list in different ways.
  const versions = stdout.match(/(?<=")\d+\.\d+\.\d+[\w.+-]*(?=")/g);
  if (!versions) return UNKNOWN_NAME.test(stdout + stderr);
  return !versions.some((version) => satisfies(version, specifier.range));
}

/** False where the remote cannot be asked, and for a branch or a commit, which no release brings. */
function lacksTag({ dir, vars }: Root, spec: string): boolean {
  const { fetchSpec, hosted, gitCommittish, gitRange } = npa(spec);
  if (!gitRange && !/\d\.\d|^v\d+$/.test(gitCommittish ?? '')) return false;
  const repo = `${hosted?.user}/${hosted?.project}.git`;
  // A short form such as "github:shop/schema" names no protocol.
  const addresses = fetchSpec ? [fetchSpec] : [`https://${hosted?.domain}/${repo}`, `git@${hosted?.domain}:${repo}`];
  for (const address of addresses) {
    const { ok, stdout } = tryTool('git', ['ls-remote', '--', address], {
      cwd: dir,
      vars: { ...vars, GIT_TERMINAL_PROMPT: '0' },
    });
    const names: string[] = stdout.match(/(?<=\trefs\/(?:tags|heads)\/).*/g) ?? [];
    if (ok) return !names.some((name) => (gitRange ? satisfies(name, gitRange) : name === gitCommittish));
  }
  return false;
}
