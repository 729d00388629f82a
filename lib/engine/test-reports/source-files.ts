import { statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ancestorsOf, realPath } from '@/lib/system/files';
import { escapeRegExp, groupBy } from '@/lib/system/words';

export interface SourceFile {
  repo: string;
  file: string;
}

/** Where one check ran. */
export interface Layout {
  cwd: string;
  /** The folder of each unit that it reads. */
  units: ReadonlyMap<string, string>;
  /** The files of the units that it vouches for, by their whole paths. */
  ownFiles(): string[];
  /** Other folders of this machine, each with what stands for it in a name or a message. */
  folders: ReadonlyMap<string, string>;
}

const INSTALLED = /(?:^|\/)(?:node_modules|site-packages|\.cargo\/registry)\//;

/** Finds the files that a report names, and takes the machine's folders out of its texts. */
export class SourceFiles {
  private readonly unitAt: Map<string, string>;
  private readonly known = new Map<string, (SourceFile & { isGuess: boolean }) | null>();
  private readonly standIns: Map<string, string>;
  private readonly anyFolder: RegExp;
  private byName: Map<string, string[]> | undefined;

  constructor(private readonly layout: Layout) {
    const { cwd, units, folders } = layout;
    this.unitAt = new Map([...units].reverse().map(([name, dir]) => [dir, name]));
    const others = [...units]
      .filter(([, dir]) => !dir.startsWith(`${cwd}/`))
      .map(([name, dir]) => [dir, name] as const);
    this.standIns = new Map([...folders, ...others, [cwd, '.']]);
    const longestFirst = [...this.standIns.keys()].filter((dir) => dir.length > 1).sort((a, b) => b.length - a.length);
    const spellings = longestFirst.flatMap((dir) => [dir, encodeURI(dir)]).map(escapeRegExp);
    this.anyFolder = new RegExp(`(?:file://|(?<![\\w.]))(${spellings.join('|')})(/|(?![\\w.-]))`, 'g');
    for (const [dir, text] of [...this.standIns]) this.standIns.set(encodeURI(dir), text);
  }

  withoutFolders(text: string): string {
    return text.replace(this.anyFolder, (_, dir: string, slash: string) => {
      const standIn = this.standIns.get(dir);
      return standIn === '.' && slash ? '' : `${standIn}${slash}`;
    });
  }

  /** The first of the paths that is a file of a unit. `near` is the folder of the report. */
  find(paths: readonly string[], near: string): (SourceFile & { isGuess: boolean }) | null {
    const key = [near, ...paths].join('\0');
    if (!this.known.has(key)) this.known.set(key, this.search(paths.flatMap(asPath), near));
    return this.known.get(key) ?? null;
  }

  private search(paths: readonly string[], near: string): (SourceFile & { isGuess: boolean }) | null {
    const { cwd } = this.layout;
    // A runner that was started in a subfolder writes its report there, and its paths start there too.
    const bases = [...ancestorsOf(near).filter((dir) => dir.startsWith(`${cwd}/`)), cwd];
    const exact = paths.flatMap((given) => bases.map((base) => path.resolve(base, given))).find(isRegularFile);
    const guess = exact ? undefined : paths.map((given) => this.byEnding(given)).find(Boolean);
    const file = exact ? realPath(exact) : guess;
    const dir = file && ancestorsOf(file).find((each) => this.unitAt.has(each));
    if (!file || !dir || INSTALLED.test(path.relative(dir, file))) return null;
    return { repo: this.unitAt.get(dir) ?? '', file: path.relative(dir, file), isGuess: !exact };
  }

  /** For an import path, a class, or a path inside a container: the one file whose path ends most like it. */
  private byEnding(given: string): string | undefined {
    if (INSTALLED.test(given)) return undefined;
    this.byName ??= groupBy(this.layout.ownFiles(), (file) => path.basename(file));
    const parts = given.split('/').reverse();
    const [best, second] = (this.byName.get(parts[0] ?? '') ?? [])
      .map((file) => {
        const own = file.split('/').reverse();
        const differsAt = parts.findIndex((part, at) => part !== own[at]);
        const shared = differsAt < 0 ? parts.length : differsAt;
        const isWhole = differsAt < 0 || this.unitAt.has(own.slice(shared).reverse().join('/'));
        return { file, score: isWhole || shared > 1 ? shared * 2 + Number(isWhole) : 0 };
      })
      .sort((a, b) => b.score - a.score);
    return best && best.score > (second?.score ?? 0) ? best.file : undefined;
  }
}

function asPath(given: string): string[] {
  try {
    return /^node:|\0/.test(given) ? [] : [given.startsWith('file://') ? fileURLToPath(given) : given];
  } catch {
    return [];
  }
}

/** A report may name anything, also what cannot be asked about. */
function isRegularFile(file: string): boolean {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
