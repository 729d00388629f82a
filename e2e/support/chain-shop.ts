import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { stringify } from 'yaml';
import { Sandbox } from './sandbox';

const BRANCH = 'T-1-work';
const GATES = 'packs/_workspaces/all/default/config/gates.yaml';

export const programPath = (name) =>
  spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim() || undefined;

export const under = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`${dir}/${file}`, text]));

/** Repositories of a real ecosystem, whose units and edges `deck discover` finds, with one gate and one task. */
export class ChainShop extends Sandbox {
  /** Its name has a space, as many homes have. */
  deckHome = path.join(this.home, 'deck home');

  /** `repos` maps each repository to its files. */
  async open(repos, command) {
    this.repos = Object.keys(repos);
    this.vars.DECK_HOME_STATE = this.deckHome;
    for (const [dir, files] of Object.entries(repos)) this.write(under(dir, files));
    this.initRepos(...this.repos);
    this.write({
      '.deck/workspace.yaml': stringify({ repos: Object.fromEntries(this.repos.map((dir) => [dir, { path: dir }])) }),
      '.deck/machine.yaml': 'packs_root: packs\n',
      [GATES]: 'gates: []\n',
    });
    await this.json('discover --write');
    this.setGate(command);
  }

  /** Makes this the only gate. */
  setGate(command) {
    for (const file of globSync('packs/**/gates.yaml', { cwd: this.root })) this.write({ [file]: 'gates: []\n' });
    const gates = [{ id: 'test', from_level: 'build', per_repo: command }];
    this.write({ [GATES]: stringify({ gates }) });
  }

  /** Commits on the task's branch. */
  work(dir, files) {
    if (this.git(dir, 'branch', '--show-current') !== BRANCH) this.git(dir, 'switch', '-qc', BRANCH);
    this.commit(dir, 'T-1 Change it', files);
  }

  /** Gives the task a worktree of a repository, and returns its folder. */
  worktree(dir) {
    this.git(dir, 'worktree', 'add', '-qb', BRANCH, this.path(`../${dir}-elsewhere`));
    return `../${dir}-elsewhere`;
  }

  /** Runs the gate on the stage. Returns its checks by their units. */
  async run(args = [], vars = {}) {
    const { gates } = await this.json(['gate', 'run', '--task', 'T-1', '--clean', ...args], { vars });
    return Object.fromEntries(gates[0].cells.map((cell) => [cell.repo, cell]));
  }

  async verdict() {
    const { verdict } = await this.json('bundle --task T-1');
    return { ...verdict, ids: verdict.blockers.map(({ id }) => id) };
  }

  /** The content of each file in the repositories, and in the other folders that are given. */
  bytes(...more) {
    const files = globSync([...this.repos, ...more], { cwd: this.root, dot: true, ignore: ['**/.git/**'] });
    return Object.fromEntries(files.map((file) => [file, readFileSync(this.path(file), 'base64')]));
  }

  /** Runs a tool as the person would. */
  tool(dir, program, ...args) {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: this.path(dir),
      env: this.vars,
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${stdout}${stderr}`);
    return stdout;
  }

  /** A PATH with all of this one's programs, but for some. */
  pathWithout(...names) {
    const dir = path.join(this.dir, `without-${names.join('-')}`);
    const link = 'for d in ${PATH//:/ }; do ln -s "$d"/* "$0" 2>/dev/null; done; cd "$0"; rm -f "$@"';
    this.tool('.', 'bash', '-c', `mkdir -p "$0"; ${link}`, dir, ...names);
    return dir;
  }
}
