// What the tests of the Cargo and Go packs share.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished } from 'vitest';
import { readPackages, treeOnDisk } from '@/lib/engine/ecosystems/read';
import { ecosystemsOf } from '@/lib/engine/packs/ecosystems';
import { Sandbox } from './sandbox';

/** They let each tool run in a temporary home, with no network. */
export const TOOL_VARS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(homedir(), '.rustup'),
  RUSTUP_AUTO_INSTALL: '0',
  GOPROXY: 'off',
  GOSUMDB: 'off',
  // Go's modules are otherwise read-only, and the sandbox could not be removed.
  GOFLAGS: '-modcacherw',
};

export const lacks = (tool) =>
  spawnSync(tool, ['version'], { cwd: '/', env: { ...process.env, ...TOOL_VARS } }).status !== 0;

function toolSandbox(files = {}) {
  const box = new Sandbox(files);
  Object.assign(box.vars, TOOL_VARS);
  onTestFinished(() => box.remove());
  return box;
}

/** What a shipped pack's built script reads in some files. */
export async function readingOf(id, files, vars = {}) {
  const box = toolSandbox(files);
  const env = box.env({ vars });
  const ecosystem = ecosystemsOf([], []).find((each) => each.id === id);
  const reading = await readPackages(env, ecosystem, await treeOnDisk(env, box.root));
  const at = (dir) => reading.packages.find((each) => each.dir === dir);
  return { ...reading, at, commandsAt: (dir) => at(dir).gates.map(({ command }) => command) };
}

export const under = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [path.join(dir, file), text]));

/** Repositories by name, each with its files, that depend on one another in this order. Each has the gate `test`. */
export class Chain {
  constructor(repos, command, more = {}) {
    this.names = Object.keys(repos);
    const entries = this.names.map((name, at) => [name, { path: name, impacts: this.names.slice(at + 1) }]);
    const gates = [{ id: 'test', from_level: 'build', per_repo: command, outputs: [], ...more }];
    this.box = toolSandbox({
      ...Object.assign({}, ...this.names.map((name) => under(name, { '.gitignore': 'target/\n', ...repos[name] }))),
      '.deck/workspace.yaml': JSON.stringify({ repos: Object.fromEntries(entries) }),
      '.deck/machine.yaml': 'packs_root: packs\n',
      'packs/_workspaces/all/default/config/gates.yaml': JSON.stringify({ gates }),
    });
    this.box.initRepos(...this.names);
  }

  /** Commits to the task's branch, in a repository or a worktree of it. */
  change(dir, files) {
    if (this.box.git(dir, 'branch', '--show-current') !== 'T-1') this.box.git(dir, 'switch', '-qc', 'T-1');
    this.box.commit(dir, 'T-1 Change', files);
  }

  /** Commits what a tool writes, such as a lockfile. */
  commitAfter(dir, tool, ...args) {
    execFileSync(tool, args, { cwd: this.box.path(dir), env: this.box.vars, stdio: 'pipe' });
    this.box.commit(dir, `Run ${tool}`);
  }

  /** A PATH with every program but one. */
  pathWithout(tool) {
    const dirs = process.env.PATH.split(':').filter((dir) => existsSync(dir));
    const linked = (dir, index) => {
      const copy = path.join(this.box.dir, `bin-${index}`);
      mkdirSync(copy);
      for (const name of readdirSync(dir)) if (name !== tool) symlinkSync(path.join(dir, name), path.join(copy, name));
      return copy;
    };
    return dirs.map((dir, index) => (existsSync(path.join(dir, tool)) ? linked(dir, index) : dir)).join(':');
  }

  /** Runs the task's gates, and expects every checkout to stay as it was. */
  async verify(vars = {}) {
    const { box } = this;
    const snapshot = () =>
      globSync(
        this.names.map((name) => `${name}*/**`),
        { cwd: box.root, dot: true, ignore: ['*/.git/**'] },
      )
        .sort()
        .map((file) => [file, readFileSync(box.path(file), 'base64')]);
    const before = snapshot();
    const run = await box.deck('gate run --task T-1 --clean --keep-going', { vars });
    expect(snapshot()).toEqual(before);
    const { verdict } = await box.json('bundle --task T-1', { vars });
    return { ...verdict, blockers: verdict.blockers.map(({ id }) => id).sort(), output: run.stdout + run.stderr };
  }
}
