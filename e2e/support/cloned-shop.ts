import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { split } from 'shlex';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { acknowledge } from '@/lib/operations/bundles/acknowledge';
import { showBundle } from '@/lib/operations/bundles/show';
import { waive } from '@/lib/operations/bundles/waivers';
import { runGates } from '@/lib/operations/gates/run';
import { callIn, sandbox } from './fixtures';
import { blockerIds } from './shop';

export const LAYER = '_workspaces/shop/default';
export const [DESCRIPTOR, CHOICES, GATES] = ['workspace', 'choices', 'config/gates'].map(
  (name) => `${LAYER}/${name}.yaml`,
);
export const REPOS = { lib: { path: 'lib', impacts: ['api'] }, api: { path: 'api' }, docs: { path: 'docs' } };
export const BRANCH = 'T-1-refunds';
export const BROKEN = { broken: 'yes\n' };
export const LINT = { id: 'lint', from_level: 'static', per_repo: 'true' };
/** Fails in a unit that holds the file `broken`. */
export const UNIT = { id: 'unit', from_level: 'build', per_repo: 'test ! -e broken' };

/** A collection's files, by their path in it. */
export const policyFiles = ({
  repos = REPOS,
  gates = [UNIT],
  values = {},
  descriptor = {},
  tasks = undefined,
} = {}) => ({
  [DESCRIPTOR]: stringify({
    repos,
    ...(tasks && { backlog: [{ type: 'tasks', file: 'packs/board.yaml' }] }),
    ...descriptor,
  }),
  [CHOICES]: stringify({ values: { gate_level: 'build', tracker_writes: 'allow', ...values } }),
  [GATES]: stringify({ gates }),
  ...(tasks && { 'board.yaml': stringify({ tasks }) }),
});

export const inFolder = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [path.join(dir, file), text]));

/**
 * lib → api, docs apart, and their collection in `packs`. Each of `checkouts` is a git repository, and with `remote` the
 * clone of a bare one. `files` are in the first commits. The other options are those of `policyFiles`.
 */
export function clonedShop({ remote = true, checkouts = undefined, files = {}, ...policy } = {}) {
  const box = sandbox({
    '.deck/machine.yaml': `descriptor: packs/${DESCRIPTOR}\n`,
    '.deck/toggles.yaml': '',
    ...inFolder('packs', policyFiles(policy)),
    ...files,
  });
  const remoteOf = (dir) => box.path(`../remotes/${path.basename(box.path(dir))}.git`);
  const publish = (dir) => {
    box.git('.', 'clone', '-q', '--bare', box.path(dir), remoteOf(dir));
    box.git(dir, 'remote', 'add', '-f', 'origin', remoteOf(dir));
    box.git(dir, 'remote', 'set-head', 'origin', 'main');
    box.git(dir, 'branch', '-q', '-u', 'origin/main');
  };
  for (const dir of checkouts ?? [...Object.values(policy.repos ?? REPOS).map((each) => each.path), 'packs']) {
    box.initRepos(dir);
    if (remote) publish(dir);
  }
  return Object.assign(workingIn(box, remoteOf), {
    publish,
    /** Edits the collection's working copy: the policy that the shop began with, and these differences. */
    editPolicy: (changes) => box.write(inFolder('packs', policyFiles({ ...policy, ...changes }))),
  });
}

/** What a developer does in a sandbox. The task is T-1 unless another is given. */
export function workingIn(box, remoteOf) {
  const change = (dir, message = 'T-1 Change it', files = { 'code.txt': crypto.randomUUID() }) =>
    box.commit(dir, message, files);
  const actions = {
    remoteOf,
    change,
    run: (input = {}, where = {}) => callIn(box, runGates, { task: 'T-1', ...input }, where),
    bundle: (input = {}, where = {}) => callIn(box, showBundle, { task: 'T-1', ...input }, where),
    waive: (blocker, task = 'T-1') => callIn(box, waive, { task, blocker, reason: 'I have read it.' }),
    /** All the changes to the checks that wait. */
    async acknowledge() {
      const changes = (await actions.bundle()).review.check_changes.flatMap(({ id, blocks }) => (blocks ? id : []));
      return callIn(box, acknowledge, { task: 'T-1', changes });
    },
    /** A commit on a new branch. */
    branch(dir, { name = BRANCH, message = undefined, files = undefined } = {}) {
      box.git(dir, 'switch', '-q', '-c', name);
      return change(dir, message, files);
    },
    /** A commit on a new branch, in a worktree outside the root. Returns that folder. */
    worktree(dir, { name = BRANCH, message = undefined, files = undefined } = {}) {
      const top = box.path(`../trees/${path.basename(box.path(dir))}-${name}`);
      box.git(dir, 'worktree', 'add', '-q', '-b', name, top);
      change(top, message, files);
      return top;
    },
    push: (dir) => box.git(dir, 'push', '-q', '-f', '-u', 'origin', 'HEAD'),
    /** Somebody else pushes a commit to the branch `to`, on top of `from`. */
    theyPush(dir, files, { message = 'Other work', from = 'main', to = from, fetch = true } = {}) {
      const clone = box.path(`../clone-${crypto.randomUUID()}`);
      box.git('.', 'clone', '-q', '-b', from, remoteOf(dir), clone);
      const sha = box.commit(clone, message, files);
      box.git(clone, 'push', '-q', 'origin', `HEAD:refs/heads/${to}`);
      if (fetch) box.git(dir, 'fetch', '-q');
      return sha;
    },
    shell: (command) => execFileSync('bash', ['-c', command], { cwd: box.root, env: box.vars, stdio: 'pipe' }),
    /** Runs the gates, and reads the bundle. */
    async verify(input = {}, where = {}) {
      await actions.run(input, where);
      return actions.bundle('task' in input ? { task: input.task } : {}, where);
    },
    /**
     * Runs the commands of the way to READY once, in order, and returns the bundle after that. A step without a command,
     * or one that needs a lead, fails the test.
     */
    async follow({ task = 'T-1', read = () => actions.bundle({ task }) } = {}) {
      for (const { command, title } of (await read()).verdict.steps) {
        expect(command ?? title).toMatch(/^(git |deck gate run |deck bundle )/);
        const words = split(command);
        const valueAfter = (flag) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);
        const asked = { task: valueAfter('--task'), fetch: words.includes('--fetch') };
        if (words[0] === 'git') box.shell(command);
        else if (words[1] === 'bundle') await actions.bundle(asked);
        else await actions.run({ ...asked, stale: words.includes('--stale'), level: valueAfter('--level') });
      }
      return read();
    },
  };
  return Object.assign(box, actions);
}

/** The blocker of that id. The test fails, with those that there are, when it is missing. */
export function blocker(bundle, id) {
  expect(blockerIds(bundle)).toContain(id);
  expect(bundle.verdict.ready).toBe(false);
  return bundle.verdict.blockers.find((each) => each.id === id);
}

export const caveat = (bundle, kind) =>
  bundle.verdict.caveats.flatMap((each) => (each.kind === kind ? each.text : [])).join('\n');

export function expectReady({ verdict }, state = 'ready') {
  expect(verdict.blockers.map(({ id, why }) => `${id}: ${why}`)).toEqual([]);
  expect(verdict.state).toBe(state);
}
