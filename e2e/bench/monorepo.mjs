import path from 'node:path';
import { run, seeded, write } from './measure.mjs';

const LAYERS = 10;
const EDGES_PER_UNIT = 2.5;

export const unitName = (index) => `unit-${String(index).padStart(4, '0')}`;
export const descriptorOf = (root) => path.join(root, 'collection/_workspaces/bench/default/workspace.yaml');

/** For each unit, those that it impacts. An edge leads one or two layers on. */
export function edgesOf(count, edgesPerUnit = EDGES_PER_UNIT) {
  const below = seeded();
  const width = count / LAYERS;
  const impacts = Array.from({ length: count }, () => new Set());
  for (let edges = 0; edges < count * edgesPerUnit; ) {
    const from = below(count - width);
    const to = Math.min(LAYERS - 1, Math.floor(from / width) + 1 + below(2)) * width + below(width);
    if (!impacts[from].has(to)) edges++;
    impacts[from].add(to);
  }
  return impacts.map((each) => [...each]);
}

/** The unit whose change reaches the most. */
export function widestUnit(count) {
  const impacts = edgesOf(count);
  const reaches = impacts.map((_, start) => {
    const reached = new Set([start]);
    for (const from of reached) for (const to of impacts[from]) reached.add(to);
    return reached.size;
  });
  return unitName(reaches.indexOf(Math.max(...reaches)));
}

function deckFiles(impacts, tasks) {
  const below = seeded(2);
  const repo = (to, from) =>
    `  ${unitName(from)}:\n    path: packages/${unitName(from)}\n    impacts: [${to.map(unitName).join(', ')}]\n`;
  const task = (_, index) =>
    `  - id: T-${index}\n    title: Task ${index}\n    repos: [${unitName(below(impacts.length))}]\n`;
  const layer = 'collection/_workspaces/bench/default';
  return {
    '.deck/machine.yaml': `descriptor: ${layer}/workspace.yaml\n`,
    '.deck/toggles.yaml': 'values: { gate_level: build }\n',
    [`${layer}/workspace.yaml`]: `backlog: [{ type: tasks, file: board.yaml }]\nrepos:\n${impacts.map(repo).join('')}`,
    [`${layer}/config/gates.yaml`]: 'gates:\n  - { id: noop, per_repo: "true" }\n',
    'board.yaml': `tasks:\n${Array.from({ length: tasks }, task).join('')}`,
  };
}

/** The same graph as npm workspaces, which is what turbo and nx read. */
function npmFiles(impacts) {
  const manifests = impacts.map((_, index) => ({ name: unitName(index), version: '1.0.0', dependencies: {} }));
  for (const [from, each] of impacts.entries()) for (const to of each) manifests[to].dependencies[unitName(from)] = '*';
  const top = { name: 'bench', workspaces: ['packages/*'] };
  const locked = manifests.flatMap((manifest) => [
    [`packages/${manifest.name}`, manifest],
    [`node_modules/${manifest.name}`, { resolved: `packages/${manifest.name}`, link: true }],
  ]);
  return {
    'package.json': { ...top, private: true, packageManager: 'npm@10.8.2' },
    'package-lock.json': { name: 'bench', lockfileVersion: 3, packages: { '': top, ...Object.fromEntries(locked) } },
    'turbo.json': { tasks: {} },
    'nx.json': { analytics: false, neverConnectToCloud: true },
    ...Object.fromEntries(
      manifests.flatMap((manifest) => [
        [
          `packages/${manifest.name}/package.json`,
          { ...manifest, nx: { targets: { noop: { command: 'true', cache: true } } } },
        ],
        [`packages/${manifest.name}/index.js`, `export const name = '${manifest.name}';\n`],
      ]),
    ),
  };
}

/** A pack with one rule for each of the first units. */
export const packsFor = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `collection/_repos/${unitName(index)}/rules/style.md`,
      '---\npaths: ["*.js"]\n---\nExport names, never a default.\n',
    ]),
  );

/** A monorepo with one no-op gate, and one commit that names the task "all". Returns the settings for `run` in it. */
export function makeMonorepo({ dir, env }, name, { units, tasks = 1, more = {} }) {
  const at = { cwd: path.join(dir, name), env };
  const impacts = edgesOf(units);
  const files = {
    '.gitignore': 'node_modules\n.deck\n.nx\n.turbo\n',
    ...deckFiles(impacts, tasks),
    ...npmFiles(impacts),
  };
  for (const [file, text] of Object.entries({ ...files, ...more })) write(path.join(at.cwd, file), text);
  run(['git', 'init', '-q', '-b', 'main'], at);
  run(['git', 'add', '-A'], at);
  run(['git', 'commit', '-qm', 'all: Start'], at);
  return at;
}
