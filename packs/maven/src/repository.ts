// The local repository of one root, in its store.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { readXml, select, textAt } from './pom';

/** The files of one version, by what follows the version in their names, such as `.jar` and `-tests.jar`. */
export type Artifacts = Map<string, string>;

const INDEX = 'maven-metadata-local.xml';
const BOOKKEEPING = /\.(?:sha\d+|md5|asc|lastUpdated|part|lock|tmp)$/;
/** Of two snapshots Maven takes the later, so none from a server must be. */
const FAR_FUTURE = '29991231000000';

const artifactOf = (name: string): string => name.slice(name.indexOf(':') + 1);

export class Repository {
  constructor(readonly dir: string) {}

  folderOf(name: string): string {
    const [group = '', artifact = ''] = name.split(':');
    return path.join(this.dir, ...group.split('.'), artifact);
  }

  /** Every version that Maven has asked for, whether it found it or not. A group below an artifact is none. */
  versionsOf(name: string): string[] {
    const files = globSync('*/*', { cwd: this.folderOf(name) });
    const versions = files
      .filter((file) => /^(?:resolver-status|[^/]+\.(?:pom|jar))/.test(path.basename(file)))
      .map(path.dirname);
    return [...new Set(versions)].filter(
      (version) => /^v?\d/.test(version) || this.artifactsOf(name, version).size > 0,
    );
  }

  artifactsOf(name: string, version: string): Artifacts {
    const [dir, start] = [path.join(this.folderOf(name), version), `${artifactOf(name)}-${version}`];
    const files = (existsSync(dir) ? readdirSync(dir) : []).filter(
      (file) => file.startsWith(start) && !BOOKKEEPING.test(file),
    );
    return new Map(files.map((file) => [file.slice(start.length), path.join(dir, file)]));
  }

  /** The version that was installed here, as opposed to fetched. */
  installedVersion(name: string): string | undefined {
    return this.installedVersions(name).at(-1);
  }

  /** Makes the given files these versions of an artifact, in place of all that was installed of it. */
  put(name: string, versions: readonly string[], artifacts: Artifacts): void {
    this.uninstall(name);
    const [group, artifact] = name.split(':');
    const index = (body: string): string =>
      `<metadata><groupId>${group}</groupId><artifactId>${artifact}</artifactId><versioning>${body}<lastUpdated>${FAR_FUTURE}</lastUpdated></versioning></metadata>\n`;
    for (const version of versions) {
      const dir = path.join(this.folderOf(name), version);
      rmSync(dir, { recursive: true, force: true });
      mkdirSync(dir, { recursive: true });
      for (const [end, file] of artifacts) copyFileSync(file, path.join(dir, `${artifact}-${version}${end}`));
      if (version.endsWith('-SNAPSHOT'))
        writeFileSync(path.join(dir, INDEX), index('<snapshot><localCopy>true</localCopy></snapshot>'));
    }
    const listed = versions.map((version) => `<version>${version}</version>`).join('');
    writeFileSync(path.join(this.folderOf(name), INDEX), index(`<versions>${listed}</versions>`));
  }

  uninstall(name: string): void {
    for (const each of [...this.installedVersions(name), INDEX])
      rmSync(path.join(this.folderOf(name), each), { recursive: true, force: true });
  }

  /**
   * Links to the releases that the person's Maven has fetched, which it never writes again. What they installed
   * themselves is not published, and stays out, as do the named artifacts, which are written here.
   */
  borrowDownloads(except: readonly string[]): void {
    const own = personalRepository();
    const skipped = new Set(except.map((name) => this.folderOf(name)));
    for (const list of globSync('**/_remote.repositories', { cwd: own, ignore: ['**/*-SNAPSHOT/**'] })) {
      const dir = path.join(this.dir, path.dirname(list));
      const text = readFileSync(path.join(own, list), 'utf8');
      if (skipped.has(path.dirname(dir)) || />=$/m.test(text)) continue;
      mkdirSync(dir, { recursive: true });
      for (const name of new Set(text.match(/^[^#>\n/]+(?=>)/gm))) {
        const file = path.join(own, path.dirname(list), name);
        if (existsSync(file)) symlinkSync(file, path.join(dir, name));
      }
    }
  }

  private installedVersions(name: string): string[] {
    const file = path.join(this.folderOf(name), INDEX);
    return existsSync(file) ? select(readXml(file), 'versioning/versions/version').map(({ text }) => text.trim()) : [];
  }
}

function personalRepository(): string {
  const settings = path.join(homedir(), '.m2', 'settings.xml');
  const chosen = existsSync(settings) ? textAt(readXml(settings), 'localRepository') : '';
  return chosen.replace(/\$\{(?:user\.home|env\.HOME)\}/, homedir) || path.join(homedir(), '.m2', 'repository');
}
