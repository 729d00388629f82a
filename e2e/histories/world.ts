import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { Sandbox } from '@/e2e/support/sandbox';

export const TASK = 'T-1';
export const UNITS = ['lib', 'app', 'e2e', 'infra'];
export const COLLECTION = 'packs';
/** The team's policy, from the collection's folder. */
export const PACK = '_workspaces/shop/default';

const REPOS = {
  lib: { path: 'lib', impacts: ['app'] },
  app: { path: 'app', impacts: ['e2e'], couples: ['infra'] },
  e2e: { path: 'e2e', downstream: true },
  infra: { path: 'infra' },
};

/** A unit offers NAME with a file NAME.api, and needs the names in its *.use files from its upstream. */
const needs = (upstream) => `for name in $(cat *.use); do test -e ${upstream}/$name.api || exit 1; done`;

function filesOf({ isMonorepo, usesVariables }) {
  const folderOf = (unit) => (usesVariables ? `\${repos.${unit}.path}` : `../${unit}`);
  const gates = [
    { id: 'lint', from_level: 'static', per_repo: '! grep -q debugger *.txt' },
    {
      id: 'unit',
      from_level: 'build',
      per_repo: 'sh ${pack.dir}/unit.sh',
      when: { unit_tests: ['required', 'opportunistic'] },
    },
    { id: 'links', from_level: 'build', only_repos: ['app'], per_repo: needs(folderOf('lib')) },
    ...(isMonorepo
      ? [{ id: 'settings', from_level: 'build', only_repos: ['infra'], per_repo: '! grep -q BUG ../settings.txt' }]
      : []),
    {
      id: 'journey',
      from_level: 'deploy',
      only_repos: ['e2e'],
      include_downstream: true,
      per_repo: needs(folderOf('app')),
    },
    { id: 'load', from_level: 'behavior', only_repos: ['lib', 'app'], per_repo: '! grep -q SLOW *.txt' },
  ];
  const pack = `${COLLECTION}/${PACK}`;
  return {
    ...Object.fromEntries(UNITS.map((unit) => [`${unit}/code.txt`, `${unit}\n`])),
    ...Object.fromEntries(
      ['lib/core', 'lib/spare', 'app/page', 'app/spare'].map((name) => [`${name}.api`, `${name}\n`]),
    ),
    'app/core.use': 'core\n',
    'e2e/page.use': 'page\n',
    ...(isMonorepo && { 'settings.txt': 'settings\n' }),
    [`${pack}/workspace.yaml`]: stringify({ repos: REPOS }),
    [`${pack}/choices.yaml`]: stringify({ values: { gate_level: 'deploy', unit_tests: 'required' } }),
    [`${pack}/config/gates.yaml`]: stringify({ gates }),
    [`${pack}/unit.sh`]: '! grep -q BUG *.txt\n',
    '.deck/.gitignore': '*\n',
    '.deck/toggles.yaml': 'values: {}\n',
    '.deck/machine.yaml': stringify({ descriptor: `${pack}/workspace.yaml` }),
  };
}

const foldersOf = ({ isMonorepo }) => (isMonorepo ? ['.'] : [...UNITS, COLLECTION]);
const remoteOf = (box, folder) => path.join(box.dir, 'remotes', folder === '.' ? 'shop' : folder);

const prepared = new Map();

function prepare(shape) {
  const key = JSON.stringify(shape);
  if (prepared.has(key)) return prepared.get(key);
  const box = new Sandbox(filesOf(shape));
  prepared.set(key, box);
  for (const folder of foldersOf(shape)) {
    box.git(folder, 'init', '-q', '--template=');
    box.commit(folder, 'Start');
    if (!shape.hasRemote) continue;
    // Not bare, so that a teammate's push is one commit there.
    box.git(folder, 'clone', '-q', '--template=', '.', remoteOf(box, folder));
    box.git(folder, 'remote', 'add', 'origin', remoteOf(box, folder));
    box.git(folder, 'fetch', '-q');
    box.git(folder, 'remote', 'set-head', 'origin', 'main');
    box.git(folder, 'branch', '-q', '--set-upstream-to=origin/main');
  }
  return box;
}

export function removePrepared() {
  for (const box of prepared.values()) box.remove();
  prepared.clear();
}

/** A fresh copy of the shop, with what the test itself knows of the task in each checkout. */
export function openWorld(shape) {
  const [source, box] = [prepare(shape), new Sandbox()];
  for (const name of ['shop', 'remotes']) {
    const from = path.join(source.dir, name);
    if (existsSync(from)) cpSync(from, path.join(box.dir, name), { recursive: true });
  }
  const checkouts = foldersOf(shape).map((folder) => {
    const config = box.path(`${folder}/.git/config`);
    writeFileSync(config, readFileSync(config, 'utf8').replaceAll(source.dir, box.dir));
    return {
      folder,
      name: shape.isMonorepo ? 'shop' : folder,
      dir: box.path(folder),
      /** Where the task is worked on: `dir`, or a linked worktree. */
      work: box.path(folder),
      remote: shape.hasRemote ? remoteOf(box, folder) : null,
      /** The task's branches. `main` when it works on the base itself. */
      branches: [],
      /** A commit of the task that is on no branch. */
      detached: null,
      /** The task's last plain commit, which may be amended or reverted. */
      last: null,
      isStacked: false,
    };
  });
  return {
    ...shape,
    box,
    checkouts,
    base: shape.hasRemote ? 'origin/main' : 'main',
    checkoutOf: (unit) => checkouts.find(({ folder }) => folder === unit || folder === '.'),
    /** The folder of a unit or of the collection, in one working copy of its checkout. */
    inside: (dir, unit) => (shape.isMonorepo ? path.join(dir, unit) : dir),
  };
}
