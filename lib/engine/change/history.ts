import path from 'node:path';
import QuickLRU from 'quick-lru';
import type { Checkout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { decodeText, isFile, readText } from '@/lib/system/files';
import { type GitOptions, git, splitRecords, unlessContentMissing } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { unique } from '@/lib/system/words';
import { type Ownership, withinUnit } from './ownership';
import type { Commit } from './report';
import { type LineCounts, sumOfLines, UNCOUNTED } from './report';

export interface FileChange extends LineCounts {
  file: string;
}

export interface OwnCommit {
  sha: string;
  parents: string[];
  message: string;
}

/** A merge has the changes against its first parent. `before` and `after` are a file's mode and blob id. */
export interface LoggedCommit extends OwnCommit, Omit<Commit, 'files' | 'added' | 'removed'> {
  /** When it was written, which a rebase keeps. */
  written: string;
  changes: (FileChange & { before: string; after: string })[];
}

const SHORT_LENGTH = 12;
const PLAIN_LOG = ['--no-show-signature', '--no-notes', '--encoding=UTF-8'];

/** Many short outputs, and a few long ones, which are those that take git long. */
const OUTPUT_CACHES = [
  { length: 32_000, outputs: new QuickLRU<string, string>({ maxSize: 2000 }) },
  { length: 4_000_000, outputs: new QuickLRU<string, string>({ maxSize: 8 }) },
];

/** A command that names only object ids has one output for good, and each reading runs many of them again. */
function namesOnlyObjectIds(given: readonly string[], input: string): boolean {
  const [command = '', ...args] = given.slice(given[0] === '-c' ? 2 : 0);
  const words = [...args, ...input.split('\n').filter(Boolean)];
  const names = words.filter((word) => !word.startsWith('-'));
  return (
    ['log', 'rev-list', 'merge-base', 'diff-tree', 'ls-tree'].includes(command) &&
    !words.some((word) => /^--(all|branches|remotes|tags|walk-reflogs|since)/.test(word)) &&
    names.length > 0 &&
    names.every((name) => /^\^?[0-9a-f]{40,64}(\.{2,3}[0-9a-f]{40,64})?$/.test(name))
  );
}

/** Reads the commits of one checkout. */
export class History {
  constructor(
    readonly checkout: Checkout,
    private readonly vars: Variables,
  ) {}

  get shallow(): boolean {
    return isFile(path.join(this.checkout.commonDir, 'shallow'));
  }

  async git(args: readonly string[], options: Partial<GitOptions> = {}): Promise<string> {
    const { top, commonDir } = this.checkout;
    const run = (): Promise<string> => git(args, { cwd: top, vars: this.vars, ...options });
    // A shallow history grows with a fetch.
    if (this.shallow || !namesOnlyObjectIds(args, options.input ?? '')) return run();
    const cacheKey = JSON.stringify([commonDir, args, options.input, options.encoding]);
    const known = OUTPUT_CACHES.map(({ outputs }) => outputs.get(cacheKey)).find((each) => each !== undefined);
    const output = known ?? (await run());
    OUTPUT_CACHES.find(({ length }) => output.length <= length)?.outputs.set(cacheKey, output);
    return output;
  }

  /** The commit that a name points to; null when there is none. */
  resolve(name: string): Promise<string | null> {
    return this.gitValue('rev-parse', '--quiet', '--verify', name);
  }

  async branch(): Promise<string | null> {
    return (await this.gitValue('symbolic-ref', '--quiet', 'HEAD'))?.replace('refs/heads/', '') ?? null;
  }

  /** Where two commits parted; null when no common history is in sight. */
  async mergeBase(a: string, b: string): Promise<string | null> {
    return a === b ? a : this.gitValue('merge-base', a, b);
  }

  /** Whether a commit is `head` or led to it. One that this clone lacks did not. */
  async has(head: string, commit: string): Promise<boolean> {
    return (await this.resolve(`${commit}^{commit}`)) !== null && (await this.mergeBase(head, commit)) === commit;
  }

  async count(...range: string[]): Promise<number> {
    return Number(await this.gitValue('rev-list', '--count', ...range, '--'));
  }

  countOnNoRemote(head: string, besides: readonly (string | null)[] = []): Promise<number> {
    return this.count(head, '--not', '--remotes', ...besides.flatMap((commit) => commit ?? []));
  }

  /** The commits before one, each after all that were made on it. */
  ancestors(commit: string, most: number = LIMITS.ancestorsKept): Promise<string[]> {
    return this.shortList(most, '--skip=1', commit);
  }

  /** Where a branch pointed before, by its reflog. */
  formerHeads(branch: string): Promise<string[]> {
    return this.shortList(LIMITS.ancestorsKept, '--walk-reflogs', '--skip=1', `refs/heads/${branch}`);
  }

  /** The commits that were made on a branch, by its reflog. */
  async madeOn(branch: string): Promise<string[]> {
    const filter = ['--walk-reflogs', '--grep-reflog=^commit', `--max-count=${LIMITS.ancestorsKept}`];
    return (await this.git(['log', '--format=%H', ...PLAIN_LOG, ...filter, `refs/heads/${branch}`, '--'])).split('\n');
  }

  /** A blob's text, as `readText` gives that of a file. */
  async textOf(id: string, options: Partial<GitOptions> = {}): Promise<string> {
    return decodeText(Buffer.from(await this.git(['cat-file', 'blob', id], options)), id);
  }

  private async shortList(most: number, ...args: string[]): Promise<string[]> {
    const listed = await this.gitValue('rev-list', `--max-count=${most}`, ...args, '--');
    return listed?.split('\n').map((sha) => sha.slice(0, SHORT_LENGTH)) ?? [];
  }

  /** Reads the commits of several tips that a base lacks. The answer gives those of one tip, newest first. */
  async ownCommits(tips: readonly string[], base: string): Promise<(tip: string) => OwnCommit[]> {
    const ahead = unique(tips).filter((tip) => tip !== base);
    const all = ahead.length > 0 ? await this.messages(['--topo-order', '--stdin'], [...ahead, `^${base}`]) : [];
    return (tip) => {
      const wanted = new Set([tip]);
      return all.filter(({ sha, parents }) => wanted.has(sha) && parents.every((parent) => wanted.add(parent)));
    };
  }

  /** The commits of a range whose message holds a text, in any case. */
  mentioning(text: string, ...range: string[]): Promise<OwnCommit[]> {
    return this.messages(['--fixed-strings', '--regexp-ignore-case', `--grep=${text}`, ...range]);
  }

  /** The remote branches with such a commit of their own. */
  async remotesMentioning(text: string, base: string): Promise<string[]> {
    const found = (await this.mentioning(text, '--remotes', `^${base}`)).slice(0, LIMITS.commitsPerRepository);
    if (found.length === 0) return [];
    const holding = found.map(({ sha }) => `--contains=${sha}`);
    return (await this.git(['for-each-ref', '--format=%(refname)', ...holding, 'refs/remotes'])).split('\n');
  }

  async messages(filter: readonly string[], revisions: readonly string[] = []): Promise<OwnCommit[]> {
    const input = revisions.map((revision) => `${revision}\n`).join('');
    const output = await this.git(['log', '-z', '--format=%H %P%n%B', ...PLAIN_LOG, ...filter, '--'], { input });
    return splitRecords(output).map((record) => {
      const end = record.indexOf('\n');
      const [sha = '', ...parents] = record.slice(0, end).split(' ').filter(Boolean);
      return { sha, parents, message: record.slice(end + 1) };
    });
  }

  /** The given commits with their changes, in that order. What the first commit of a shallow history changed is unknown. */
  async details(commits: readonly OwnCommit[], trailer: string | null): Promise<LoggedCommit[]> {
    const cut = readText(path.join(this.checkout.commonDir, 'shallow')) ?? '';
    const shas = commits.map(({ sha }) => sha).filter((sha) => !cut.includes(sha));
    if (shas.length === 0) return [];
    const log = (counted: boolean): Promise<LoggedCommit[]> =>
      this.log(['--no-walk=unsorted', '--stdin'], trailer, { input: `${shas.join('\n')}\n`, counted });
    return (await unlessContentMissing(log(true))) ?? log(false);
  }

  /** The newest commits that are no merges, without counts of lines. `at` is when each was written. */
  async latest(count: number): Promise<LoggedCommit[]> {
    const commits = await this.log(['--no-merges', `--max-count=${count}`, 'HEAD'], null);
    return commits.map((commit) => ({ ...commit, at: commit.written }));
  }

  private async log(
    filter: string[],
    trailer: string | null,
    { input = '', counted = false } = {},
  ): Promise<LoggedCommit[]> {
    const change = trailer ? `%(trailers:key=${trailer},valueonly,unfold,separator=%x2C)` : '';
    const format = `--format=%x01${['%H', '%P', '%an', '%cI', '%aI', change, '%s', '%B'].join('%x1f')}`;
    const diff = [
      '--raw',
      ...(counted ? ['--numstat'] : []),
      '--no-abbrev',
      '--diff-merges=first-parent',
      '--no-renames',
      '--no-relative',
    ];
    const flags = [...diff, '--root', '--ignore-submodules=none', ...PLAIN_LOG];
    const records = splitRecords(await this.git(['log', '-z', format, ...flags, ...filter, '--'], { input }));
    const commits: LoggedCommit[] = [];
    let versions = new Map<string, { before: string; after: string }>();
    for (let index = 0; index < records.length; index++) {
      const record = records[index]?.replace(/^\n/, '') ?? '';
      if (record.startsWith('\x01')) {
        commits.push(parseHeader(record.slice(1)));
        versions = new Map();
      } else if (record.startsWith(':')) {
        const [oldMode, newMode, oldId, newId] = record.slice(1).split(' ');
        const [file, version] = [
          records[++index] ?? '',
          { before: `${oldMode} ${oldId}`, after: `${newMode} ${newId}` },
        ];
        versions.set(file, version);
        if (!counted) commits.at(-1)?.changes.push({ file, ...UNCOUNTED, ...version });
      } else if (record) {
        // A binary file has "-" for its counts.
        const [added, removed, ...name] = record.split('\t');
        const file = name.join('\t');
        const counts = { added: Number(added) || 0, removed: Number(removed) || 0 };
        commits.at(-1)?.changes.push({ file, ...counts, before: '', after: '', ...versions.get(file) });
      }
    }
    return commits;
  }

  private async gitValue(...args: string[]): Promise<string | null> {
    return (await this.git(args, { answers: [1] })).trim() || null;
  }
}

function parseHeader(record: string): LoggedCommit {
  const [sha = '', parents = '', author = '', at = '', written = '', change, subject = '', ...body] =
    record.split('\x1f');
  return {
    ...{ sha, short: sha.slice(0, 7), parents: parents.split(' ').filter(Boolean), author, subject },
    ...{ at: new Date(at).toISOString(), written: new Date(written).toISOString() },
    ...{ change: change || null, message: body.join(' '), changes: [] },
  };
}

/** Gives each commit to the units whose files it changes. A file that no unit owns belongs to them all. */
export function commitsByUnit(commits: readonly LoggedCommit[], ownership: Ownership): Map<string, Commit[]> {
  const byUnit = new Map<string, Commit[]>(ownership.units.map(({ name }) => [name, []]));
  for (const { changes, parents, message, ...header } of commits) {
    const parts = new Map<string, Commit>();
    const partOf = (unit: string): Commit => {
      const part = parts.get(unit) ?? { ...header, files: [], added: 0, removed: 0 };
      parts.set(unit, part);
      return part;
    };
    if (changes.length === 0) for (const { name } of ownership.ownersOf('')) partOf(name);
    for (const { file, ...counts } of changes) {
      for (const location of ownership.changedBy(file)) {
        const part = partOf(location.name);
        part.files.push(withinUnit(location, file));
        Object.assign(part, sumOfLines([part, counts]));
      }
    }
    for (const [unit, part] of parts) byUnit.get(unit)?.push(part);
  }
  return byUnit;
}
