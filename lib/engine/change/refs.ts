import path from 'node:path';
import { type Checkout, hasWorktrees } from '@/lib/engine/workspace/find-checkout';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { exists, readText, realPath } from '@/lib/system/files';
import { splitRecords } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
import { valueAt } from '@/lib/system/yaml-read';
import type { History } from './history';

export interface Branch {
  ref: string;
  /** Without its remote. */
  name: string;
  remote: string | null;
  tip: string;
  /** When its tip was committed. */
  at: string;
  /** The ref that a local branch follows. */
  upstream: string | null;
}

/** A checkout's own folder, or one of its linked worktrees. */
export interface WorkingCopy {
  top: string;
  head: string | null;
  /** Null when the head is detached. */
  branch: string | null;
}

export interface Refs {
  branches: Branch[];
  /** The remotes that are configured, fetched or not. */
  remotes: string[];
  /** Each remote's default branch, where git knows it. */
  defaults: Map<string, string>;
  copies: WorkingCopy[];
  /** The branches that git still takes to be checked out in a worktree whose folder is gone. */
  lost: string[];
}

/** As a person types it, such as `origin/main`. */
export const shortName = ({ remote, name }: Pick<Branch, 'remote' | 'name'>): string =>
  remote ? `${remote}/${name}` : name;

const FIELDS = ['refname', 'objectname', 'committerdate:iso-strict', 'upstream', 'symref', 'HEAD'];

export async function readRefs(history: History): Promise<Refs> {
  const format = `--format=${FIELDS.map((field) => `%(${field})`).join('%00')}`;
  const listed = await history.git(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
  const refs: Refs = { branches: [], remotes: remotesOf(history.checkout), defaults: new Map(), copies: [], lost: [] };
  let current: Branch | undefined;
  for (const line of listed.split('\n').filter(Boolean)) {
    const [ref = '', tip = '', at = '', upstream, target, mark] = line.split('\0');
    const [, remote = null, name = ''] = /^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/.exec(ref) ?? [];
    if (target && remote && name === 'HEAD') refs.defaults.set(remote, target.replace(/^refs\/remotes\/[^/]+\//, ''));
    if (target || !name || !at) continue;
    const branch = { ref, name, remote, tip, at: new Date(at).toISOString(), upstream: upstream || null };
    refs.branches.push(branch);
    if (mark === '*') current = branch;
  }
  const copies = await copiesOf(history, current);
  const isThere = (copy: WorkingCopy): boolean => copy === copies[0] || exists(path.join(copy.top, '.git'));
  return {
    ...refs,
    copies: copies.filter(isThere),
    lost: copies.flatMap((copy) => (!isThere(copy) && copy.branch) || []),
  };
}

function remotesOf({ commonDir }: Checkout): string[] {
  const config = readText(path.join(commonDir, 'config')) ?? '';
  return unique([...config.matchAll(/^\s*\[remote "(.+)"\]/gm)].map(([, name = '']) => name));
}

/** The checkout that was asked comes first. */
async function copiesOf(history: History, current: Branch | undefined): Promise<WorkingCopy[]> {
  const { top } = history.checkout;
  const [head, branch] = current
    ? [current.tip, current.name]
    : await Promise.all([history.resolve('HEAD'), history.branch()]);
  if (!hasWorktrees(history.checkout)) return [{ top, head, branch }];
  const listed = (await history.git(['worktree', 'list', '--porcelain', '-z'])).split('\0\0').map((entry) => {
    const field = (name: string): string | null =>
      splitRecords(entry)
        .find((line) => line.startsWith(name))
        ?.slice(name.length) ?? null;
    return { top: realPath(field('worktree ') ?? top), head: field('HEAD '), branch: field('branch refs/heads/') };
  });
  return [{ top, head, branch }, ...listed.filter((copy) => copy.top !== top)];
}

/** Never a task's, whichever of them is the base. */
export const MAIN_BRANCHES = ['main', 'master', 'trunk'];

/** What the descriptor says about where the units of one checkout merge. */
interface DeclaredBase {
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
export function findTeamBase(refs: Refs, { base, revision }: DeclaredBase, fallback?: string): Branch | undefined {
  if (base) return branchNamed(refs, base);
  return [revision, fallback].map((name) => name && branchNamed(refs, name)).find(Boolean) || defaultBranch(refs);
}
