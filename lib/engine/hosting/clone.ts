import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { type GitOptions, git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';

/** The committer of every edit, which tells the server's commits from those made by hand. */
const SERVER_COMMITTER: Author = { name: 'deck', email: 'server@deck.invalid' };
export const BRANCH_PREFIX = 'deck-edits/';

export interface Upstream {
  remote: string;
  /** As the remote names it. */
  branch: string;
  /** The ref that holds what was last fetched. */
  tracking: string;
}

export const commitSchema = z.object({
  commit: z.string(),
  title: z.string(),
  author: z.string(),
  at: z.string(),
  by_hand: z.boolean(),
});
export type Commit = z.infer<typeof commitSchema>;

type RunOptions = Partial<GitOptions>;

/** A team server's clone of the collection. Nothing here forces a push. */
export class Clone {
  constructor(
    readonly top: string,
    private readonly vars: Variables,
  ) {}

  async run(args: readonly string[], options: RunOptions = {}): Promise<string> {
    const own = {
      GIT_COMMITTER_NAME: SERVER_COMMITTER.name,
      GIT_COMMITTER_EMAIL: SERVER_COMMITTER.email,
      GIT_LITERAL_PATHSPECS: '1',
    };
    const vars = { ...this.vars, ...own, ...options.vars };
    return (await git(args, { cwd: this.top, ...options, vars })).trimEnd();
  }

  async resolve(ref: string): Promise<string | null> {
    return (await this.run(['rev-parse', '-q', '--verify', `${ref}^{commit}`], { answers: [1] })) || null;
  }

  async mergeBase(one: string, other: string): Promise<string | null> {
    return (await this.run(['merge-base', one, other], { answers: [1] })) || null;
  }

  /** Null on a detached head, or a branch that follows none. */
  async upstream(): Promise<Upstream | null> {
    const format = '%(HEAD)%09%(upstream:remotename)%09%(upstream:remoteref)%09%(upstream)';
    const lines = (await this.run(['for-each-ref', `--format=${format}`, 'refs/heads'])).split('\n');
    const [, remote, ref, tracking] = lines.find((line) => line.startsWith('*'))?.split('\t') ?? [];
    if (!remote || remote === '.' || !ref || !tracking) return null;
    return { remote, branch: ref.replace(/^refs\/heads\//, ''), tracking };
  }

  /** As it is written, which may be with a credential. */
  urlOf({ remote }: Upstream): Promise<string> {
    return this.run(['config', `remote.${remote}.url`], { answers: [1] });
  }

  async uncommitted(): Promise<string[]> {
    const records = splitRecords(await this.run(['status', '--porcelain', '-z', '--no-renames', '-uall']));
    // A killed write's half-made file is nobody's edit, and goes with its lock.
    return records.map((record) => record.slice(3)).filter((file) => !/\.lock\/[\w.-]+\/part$/.test(file));
  }

  async ignores(file: string): Promise<boolean> {
    const options = { answers: [1], vars: { GIT_LITERAL_PATHSPECS: '0' } };
    return (await this.run(['check-ignore', '--', file], options)) !== '';
  }

  /** Oldest first. */
  async log(...range: string[]): Promise<Commit[]> {
    const text = await this.run(['log', '-z', '--reverse', '--format=%H%n%ce%n%an%n%at%n%s', ...range, '--']);
    return splitRecords(text).map((record) => {
      const [commit = '', committer, author = '', seconds, title = ''] = record.split('\n');
      const at = new Date(Number(seconds) * 1000).toISOString();
      return { commit, title, author, at, by_hand: committer !== SERVER_COMMITTER.email };
    });
  }

  /** A commit of these files as they are now, which no branch has yet. Null when the parent has them so already. */
  commitFiles(parent: string, files: readonly string[], author: Author, message: string): Promise<string | null> {
    return inTemporaryFolder(async (dir) => {
      const indexFile = path.join(dir, 'index');
      await this.run(['read-tree', parent], { indexFile });
      await this.run(['update-index', '--add', '--remove', '-z', '--stdin'], { indexFile, input: nulSeparated(files) });
      const tree = await this.run(['write-tree'], { indexFile });
      if (tree === (await this.run(['rev-parse', `${parent}^{tree}`]))) return null;
      const vars = { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email };
      return this.run(['commit-tree', tree, '-p', parent], { vars, input: message });
    });
  }

  async stage(files: readonly string[]): Promise<void> {
    await this.run(['update-index', '--add', '--remove', '-z', '--stdin'], { input: nulSeparated(files) });
  }

  /** Puts files back as the head has them. Call it only once a branch holds what they are now. */
  async restore(files: readonly string[]): Promise<void> {
    await this.stage(files);
    const changed = await this.run(['diff', '--cached', '--name-only', '--no-renames', '-z', 'HEAD', '--', ...files]);
    if (changed) await this.run(['restore', '-s', 'HEAD', '--staged', '--worktree', '--', ...splitRecords(changed)]);
  }

  /** Refuses where that would overwrite an uncommitted change. */
  async moveTo(commit: string): Promise<void> {
    await this.run(['update-index', '-q', '--refresh'], { answers: [1] });
    await this.run(['reset', '-q', '--keep', commit]);
  }

  /** Repeats commits on another, leaving out those that conflict. In a worktree, so that no page reads a conflict marker. */
  replay(commits: readonly Commit[], onto: string): Promise<{ head: string; conflicts: Conflict[] }> {
    return inTemporaryFolder(async (cwd) => {
      await this.run(['worktree', 'add', '-q', '--detach', cwd, onto]);
      const conflicts: Conflict[] = [];
      for (const each of commits) {
        await this.run(['cherry-pick', '--no-commit', each.commit], { cwd, answers: [1] });
        const files = splitRecords(await this.run(['diff', '--name-only', '-z', '--diff-filter=U'], { cwd }));
        if (files.length > 0) {
          conflicts.push({ ...each, files });
          await this.run(['reset', '-q', '--hard'], { cwd });
        } else if (await this.run(['diff', '--cached', '--name-only'], { cwd }))
          await this.run(['commit', '-q', '--no-verify', '-C', each.commit], { cwd });
      }
      return { head: await this.run(['rev-parse', 'HEAD'], { cwd }), conflicts };
    }).finally(() => this.run(['worktree', 'prune']));
  }

  async fetch({ remote, branch, tracking }: Upstream): Promise<void> {
    const ours = `+refs/heads/${BRANCH_PREFIX}*:refs/remotes/${remote}/${BRANCH_PREFIX}*`;
    await this.run(['fetch', '-q', '--prune', '--no-tags', remote, `+refs/heads/${branch}:${tracking}`, ours], NETWORK);
  }

  /** Returns why the remote refused, or null. It throws when the remote gave no answer. */
  async push({ remote }: Upstream, source: string, branch: string): Promise<string | null> {
    const args = ['push', '--porcelain', remote, `${source}:refs/heads/${branch}`];
    const answer = await this.run(args, { ...NETWORK, answers: [1] });
    const [, flag, summary] = /^([ *=!])\t\S+\t(.*)$/m.exec(answer) ?? [];
    return flag && flag !== '!' ? null : (summary ?? 'git gave no reason');
  }
}

export type Conflict = Commit & { files: string[] };

const NETWORK = { timeoutMs: LIMITS.collectionSeconds * 1000 };

const nulSeparated = (files: readonly string[]): string => files.map((file) => `${file}\0`).join('');

async function inTemporaryFolder<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(path.join(tmpdir(), 'deck-edit-'));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

export const authorSchema = z.object({ name: z.string(), email: z.string() });
export type Author = z.infer<typeof authorSchema>;

export function cloneOf({ location, env }: Knowledge): Clone {
  if (location.hosted) return new Clone(location.hosted.clone, env.vars);
  const next = 'Here, use git. To reach a team server, run "deck login URL"; on its host, add --collection DIR.';
  throw new DeckError('refused', 'Only a team server keeps a clone of the collection.', next);
}
