import path from 'node:path';
import type { Variables } from '@/lib/system/environment';
import { isFile } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import type { Checkout } from './find';
import { type Ownership, withinUnit } from './ownership';
import type { Commit } from './report';

export interface LoggedCommit extends Omit<Commit, 'files' | 'added' | 'removed'> {
  changes: { file: string; added: number; removed: number }[];
}

const SHORT_LENGTH = 12;

/** Asks one checkout about its branches and commits. */
export class History {
  constructor(
    private readonly checkout: Checkout,
    private readonly vars: Variables,
  ) {}

  get shallow(): boolean {
    return isFile(path.join(this.checkout.commonDir, 'shallow'));
  }

  /** The commit that a name points to; null when there is none. */
  resolve(name: string): Promise<string | null> {
    return this.ask('rev-parse', '--quiet', '--verify', name);
  }

  async branch(): Promise<string | null> {
    return (await this.ask('symbolic-ref', '--quiet', 'HEAD'))?.replace('refs/heads/', '') ?? null;
  }

  /** How a branch stands to its upstream branch, as last fetched. */
  async tracking(branch: string): Promise<{ tip: string; ahead: number; behind: number } | null> {
    const upstream = await this.ask('for-each-ref', '--format=%(upstream)', `refs/heads/${branch}`);
    const tip = upstream && (await this.resolve(upstream));
    if (!tip) return null;
    const [ahead, behind] = (await this.ask('rev-list', '--left-right', '--count', `HEAD...${tip}`))?.split('\t') ?? [];
    return { tip, ahead: Number(ahead), behind: Number(behind) };
  }

  /** The commits before the head, each after all that were made on it. */
  ancestors(): Promise<string[]> {
    return this.shortList('--topo-order', '--skip=1', 'HEAD');
  }

  /** Where a branch pointed before, by its reflog. */
  formerHeads(branch: string): Promise<string[]> {
    return this.shortList('--walk-reflogs', '--skip=1', `refs/heads/${branch}`);
  }

  private async shortList(...args: string[]): Promise<string[]> {
    const listed = await this.ask('rev-list', `--max-count=${LIMITS.ancestorsKept}`, ...args, '--');
    return listed?.split('\n').map((sha) => sha.slice(0, SHORT_LENGTH)) ?? [];
  }

  /** Commits whose message holds the id as a whole word: `T-1` is not in `T-12`. */
  naming(task: string, trailer: string | null): Promise<LoggedCommit[]> {
    const id = task.replace(/[\\^$.*+?()[{|]/g, '\\$&');
    return this.log(['--extended-regexp', `--grep=(^|[^[:alnum:]_-])${id}($|[^[:alnum:]_-])`], trailer);
  }

  /** The commits that a base lacks, newest first. */
  proposed(base: string, trailer: string | null): Promise<LoggedCommit[]> {
    return this.log([`^${base}`], trailer);
  }

  since(time: string, trailer: string | null): Promise<LoggedCommit[]> {
    return this.log([`--since=${time}`], trailer);
  }

  /** The newest commits made on this branch after the given one. What a merge brought in is left out. */
  after(sha: string): Promise<LoggedCommit[]> {
    return this.log(['--first-parent', '--no-merges', `--max-count=${LIMITS.commitsPerRepository}`, `^${sha}`], null);
  }

  /** The newest commits that are no merges, each with its whole message. `at` is when it was written, which a rebase keeps. */
  async latest(count: number): Promise<(LoggedCommit & { message: string })[]> {
    const filter = ['--no-merges', `--max-count=${count}`];
    const options = { cwd: this.checkout.top, vars: this.vars };
    const [commits, bodies] = await Promise.all([
      this.log(filter, null),
      git(['log', '-z', '--no-show-signature', '--format=%H %aI %B', ...filter, 'HEAD', '--'], options),
    ]);
    const messages = new Map(splitRecords(bodies).map((record) => [record.slice(0, record.indexOf(' ')), record]));
    return commits.map((commit) => {
      const [, written = commit.at, ...words] = messages.get(commit.sha)?.split(' ') ?? [];
      return { ...commit, at: new Date(written).toISOString(), message: words.join(' ') };
    });
  }

  private async log(filter: string[], trailer: string | null): Promise<LoggedCommit[]> {
    const change = trailer ? `%(trailers:key=${trailer},valueonly,unfold,separator=%x2C)` : '';
    const format = `--format=%x01${['%H', '%an', '%cI', change, '%s'].join('%x1f')}`;
    const plain = ['--no-renames', '--no-show-signature', '--no-notes', '--no-relative', '--root', '--encoding=UTF-8'];
    const output = await git(['log', '-z', '--numstat', format, ...plain, ...filter, 'HEAD', '--'], {
      cwd: this.checkout.top,
      vars: this.vars,
    });
    const commits: LoggedCommit[] = [];
    for (const record of splitRecords(output).map((text) => text.replace(/^\n/, ''))) {
      if (record.startsWith('\x01')) {
        const [sha = '', author = '', at = '', named = '', ...subject] = record.slice(1).split('\x1f');
        const time = new Date(at).toISOString();
        commits.push({
          sha,
          short: sha.slice(0, 7),
          author,
          at: time,
          change: named || null,
          subject: subject.join(' '),
          changes: [],
        });
      } else {
        // A binary file has "-" for its counts.
        const [added, removed, ...file] = record.split('\t');
        commits
          .at(-1)
          ?.changes.push({ file: file.join('\t'), added: Number(added) || 0, removed: Number(removed) || 0 });
      }
    }
    return commits;
  }

  private async ask(...args: string[]): Promise<string | null> {
    return (await git(args, { cwd: this.checkout.top, vars: this.vars, answers: [1] })).trim() || null;
  }
}

/** Gives each commit to the units whose files it changes. A file that no unit owns belongs to them all. */
export function attribute(commits: readonly LoggedCommit[], ownership: Ownership): Map<string, Commit[]> {
  const byUnit = new Map<string, Commit[]>(ownership.units.map(({ name }) => [name, []]));
  for (const { changes, ...header } of commits) {
    const parts = new Map<string, Commit>();
    const partOf = (unit: string): Commit => {
      const part = parts.get(unit) ?? { ...header, files: [], added: 0, removed: 0 };
      parts.set(unit, part);
      return part;
    };
    if (changes.length === 0) for (const { name } of ownership.ownersOf('')) partOf(name);
    for (const { file, added, removed } of changes) {
      const owners = ownership.ownersOf(file);
      const isShared = owners.length === 0 && ownership.isContent(file) && !ownership.isOtherUnit(file);
      for (const site of isShared ? ownership.units : owners) {
        const part = partOf(site.name);
        part.files.push(withinUnit(site, file));
        part.added += added;
        part.removed += removed;
      }
    }
    for (const [unit, part] of parts) byUnit.get(unit)?.push(part);
  }
  return byUnit;
}
