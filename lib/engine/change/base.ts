import type { Workspace } from '@/lib/engine/workspace/workspace';
import { valueAt } from '@/lib/system/yaml-read';
import type { Branch, Refs } from './refs';

/** Never a task's, whichever of them is the base. */
export const MAIN_BRANCHES = ['main', 'master', 'trunk'];

/** What the descriptor says about where the units of one checkout merge. */
export interface DeclaredBase {
  base: string | undefined;
  /** From a manifest or `.gitmodules`: a branch, or a commit or tag that is pinned. */
  revision: string | undefined;
}

export function declaredBaseOf({ declared, descriptor }: Workspace, units: readonly string[]): DeclaredBase {
  const revisions = units.map((unit) => valueAt(descriptor.text, ['repos', unit, 'revision']));
  return {
    base: units.map((unit) => declared.repos[unit]?.base).find(Boolean),
    revision: revisions.find((each): each is string => typeof each === 'string')?.replace(/^refs\/heads\//, ''),
  };
}

/** A branch by name, as last fetched: the remote's where there is one, since that is what a change merges into. */
export function branchNamed({ branches, defaults }: Refs, name: string): Branch | undefined {
  const on = (remote: string | null): Branch | undefined =>
    branches.find((branch) => branch.remote === remote && branch.name === name);
  const followed = branches.find(({ ref, remote }) => remote !== null && ref === on(null)?.upstream);
  return (
    on('upstream') ??
    (defaults.has('origin') ? on('origin') : undefined) ??
    followed ??
    on('origin') ??
    branches.find((branch) => branch.remote !== null && branch.name === name) ??
    on(null) ??
    branches.find(({ ref }) => ref === `refs/remotes/${name}`)
  );
}

export function defaultBranch(refs: Refs): Branch | undefined {
  const { defaults, branches } = refs;
  const names = [defaults.get('upstream'), defaults.get('origin'), ...defaults.values(), ...MAIN_BRANCHES, 'develop'];
  const known = names.map((name) => name && branchNamed(refs, name)).find(Boolean);
  // A clone of one branch says nothing about where that branch merges.
  return known || (branches.length === 1 && branches[0]?.remote === null ? branches[0] : undefined);
}

/** The base that the team has written down, else the default branch. Undefined when it cannot be told. */
export function teamBase(refs: Refs, { base, revision }: DeclaredBase, fallback?: string): Branch | undefined {
  if (base) return branchNamed(refs, base);
  return [revision, fallback].map((name) => name && branchNamed(refs, name)).find(Boolean) || defaultBranch(refs);
}
