import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export const PACKAGE_ROOT = path.join(import.meta.dirname, '..', '..');
export const DECK_BIN = path.join(PACKAGE_ROOT, 'bin', 'deck.cjs');

// Left on, maintenance starts one more process after each commit, fetch and merge.
const GITCONFIG = `[user]
name = Ada
email = ada@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
`;

/** A temporary home and root with a clean environment, real git, and the built `deck`. */
export class Sandbox {
  dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-test-')));
  home = path.join(this.dir, 'home');
  root = path.join(this.dir, 'shop');
  vars = {
    PATH: process.env.PATH,
    HOME: this.home,
    XDG_CONFIG_HOME: path.join(this.home, '.config'),
    XDG_CACHE_HOME: path.join(this.home, '.cache'),
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
  };

  constructor(files = {}) {
    mkdirSync(this.root);
    mkdirSync(this.home);
    writeFileSync(path.join(this.home, '.gitconfig'), GITCONFIG);
    this.write(files);
  }

  path(file = '.') {
    return path.resolve(this.root, file);
  }

  /** Writes a map of paths, relative to the root, to contents. */
  write(files) {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  exists(file) {
    return existsSync(this.path(file));
  }

  git(dir, ...args) {
    return execFileSync('git', args, { cwd: this.path(dir), env: this.vars, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Makes each folder a git repository with one commit. */
  initRepos(...dirs) {
    for (const dir of dirs) {
      if (!this.exists(`${dir}/README.md`)) this.write({ [`${dir}/README.md`]: `# ${dir}\n` });
      this.git(dir, 'init', '-q');
      this.commit(dir, 'Start');
    }
  }

  commit(dir, message, files = {}) {
    this.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [path.join(dir, file), text])));
    this.git(dir, 'add', '-A');
    this.git(dir, 'commit', '-q', '--allow-empty', '-m', message);
    return this.git(dir, 'rev-parse', 'HEAD');
  }

  /** The environment for calling the engine or an operation in this process. */
  env({ cwd = '.', vars = {}, scope = undefined } = {}) {
    return { cwd: this.path(cwd), vars: { ...this.vars, ...vars }, scope };
  }

  /** Starts the built CLI. `done` gives its exit code and output. */
  start(args, { cwd = '.', vars = {}, input = '', bin = DECK_BIN } = {}) {
    const child = spawn(process.execPath, [bin, ...args], { cwd: this.path(cwd), env: { ...this.vars, ...vars } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    const done = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
    return { child, output, done };
  }

  /** Runs the built CLI. Arguments are a list, or one string that is split at spaces. */
  deck(args, options = {}) {
    return this.start(typeof args === 'string' ? args.split(' ') : args, options).done;
  }

  async json(args, options = {}) {
    const result = await this.deck([...(typeof args === 'string' ? args.split(' ') : args), '--json'], options);
    if (!result.stdout) throw new Error(`deck ${args} printed no JSON: ${result.stderr}`);
    return JSON.parse(result.stdout);
  }

  remove() {
    this.#closeDatabases();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  /** deck keeps a database open for the life of its process. Each holds memory that slows every later fork of a worker. */
  #closeDatabases() {
    for (const [stateDir, { db }] of globalThis.deckDatabases ?? []) {
      if (!stateDir.startsWith(this.dir)) continue;
      db.$client.close();
      globalThis.deckDatabases.delete(stateDir);
    }
  }
}
