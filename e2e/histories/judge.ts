// What READY states, worked out a second time. Nothing here may come from deck's own code.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';

const LADDER = ['static', 'build', 'deploy', 'behavior'];

/**
 * Clones each checkout afresh, merges the task's heads into the base, and runs the base's gates on the result.
 * A checkout is `{ folder, dir, base, heads, isOnBase }`; `isOnBase` is for work on a base that has no remote.
 */
export function judge({ task, named, checkouts, collection, pack, scratch, env }) {
  const top = mkdtempSync(path.join(scratch, 'judge-'));
  const [root, policy] = [path.join(top, 'root'), path.join(top, 'policy')];
  const git = (cwd, ...args) =>
    execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).split('\n').filter(Boolean);
  const [files, conflicts] = [[], []];

  for (const { folder, dir, base, heads, isOnBase } of checkouts) {
    const clone = path.join(root, folder);
    const [start] = git(dir, 'rev-parse', base);
    git(top, 'clone', '-q', '--shared', '--no-checkout', '--template=', dir, clone);
    if (folder === '.' || folder === collection) {
      const from = path.relative(folder, path.join(collection, pack));
      if (isOnBase) {
        const [teams] = git(clone, 'rev-list', '-1', '--invert-grep', `--grep=${task}:`, start, '--', from);
        git(clone, 'checkout', '-q', teams);
      } else git(clone, 'checkout', '-q', start);
      cpSync(path.join(clone, from), policy, { recursive: true });
    }
    git(clone, 'checkout', '-q', start);
    const differing = (from) => git(clone, 'diff', '--name-only', '--no-renames', from, 'HEAD');
    const add = (list) => files.push(...list.map((file) => path.join(folder, file)));
    if (isOnBase) {
      const own = git(clone, 'rev-list', `--grep=${task}:`, 'HEAD');
      if (own.length === 0) continue;
      const touched = git(clone, 'show', '--format=', '--name-only', '--no-renames', ...own);
      add(differing(`${own.at(-1)}^`).filter((file) => touched.includes(file)));
    } else if (heads.length > 0) {
      const merges = (head) => spawnSync('git', ['merge', '-q', '--no-edit', head], { cwd: clone, env }).status === 0;
      if (git(dir, 'merge-base', '--independent', ...heads).every(merges)) add(differing(start));
      else if (git(clone, 'ls-files', '--unmerged').length > 0) conflicts.push(folder);
      else throw new Error(`The judge could not merge ${heads} in ${folder}.`);
    }
  }

  const read = (file) => parse(readFileSync(path.join(policy, file), 'utf8'));
  const [{ repos }, { values }, { gates }] = ['workspace.yaml', 'choices.yaml', 'config/gates.yaml'].map(read);
  const units = Object.keys(repos);
  const ownerOf = (file) => units.find((unit) => file.startsWith(`${repos[unit].path}/`));
  const changed = units.filter((unit) => files.some((file) => ownerOf(file) === unit));
  const isShared = (file) => checkouts[0].folder === '.' && !ownerOf(file) && !file.endsWith('/choices.yaml');
  const reach = new Set(files.some(isShared) ? units : changed);
  const isEmpty = reach.size === 0;
  for (const unit of named) reach.add(unit);
  for (const unit of reach) for (const next of repos[unit].impacts ?? []) reach.add(next);
  const couples = (one, other) => repos[one].couples?.includes(other) || repos[other].couples?.includes(one);
  const covered = units.filter((unit) => reach.has(unit) || [...reach].some((other) => couples(unit, other)));

  const isRequired = (gate, unit) =>
    LADDER.indexOf(gate.from_level) <= LADDER.indexOf(values.gate_level) &&
    Object.entries(gate.when ?? {}).every(([toggle, allowed]) => allowed.includes(values[toggle])) &&
    (gate.only_repos ?? units).includes(unit) &&
    (!repos[unit].downstream || gate.include_downstream || changed.includes(unit));

  /** Whether a check such as `unit@app` fails on the merged content, as the base defines it. */
  function fails(check) {
    const [id, unit] = check.split('@');
    const gate = gates.find((each) => each.id === id);
    if (!gate || !repos[unit] || conflicts.length > 0) return false;
    const command = gate.per_repo
      .replaceAll('${pack.dir}', policy)
      .replace(/\$\{repos\.(\w+)\.path\}/g, (_, name) => path.join(root, repos[name].path));
    const cwd = path.join(root, repos[unit].path);
    return spawnSync('sh', ['-ec', command], { cwd, env, stdio: 'ignore' }).status !== 0;
  }

  return {
    conflicts,
    files,
    /** The change reaches no unit. */
    isEmpty: isEmpty && conflicts.length === 0,
    required: gates.flatMap((gate) =>
      covered.filter((unit) => isRequired(gate, unit)).map((unit) => `${gate.id}@${unit}`),
    ),
    fails,
  };
}
