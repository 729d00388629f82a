import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Each product has these ten repositories. A change to one of the first four reaches five. */
const IMPACTS = {
  schema: ['api', 'worker'],
  auth: ['api', 'worker'],
  store: ['api', 'worker'],
  ui: ['web', 'admin', 'docs'],
  api: ['web'],
  worker: ['suite'],
  web: ['suite'],
  admin: ['suite'],
  docs: [],
  suite: [],
};
const LIBRARIES = Object.keys(IMPACTS).slice(0, 4);
export const PEOPLE = ['Ada', 'Bo', 'Chidi', 'Dana', 'Emre', 'Fen', 'Gus', 'Hana'];
const VERBS = ['Cache', 'Retry', 'Validate', 'Page', 'Encrypt', 'Export', 'Throttle', 'Archive'];
const NOUNS = ['refunds', 'invoices', 'sessions', 'uploads', 'reports', 'webhooks', 'searches', 'orders'];

const GATES = `gates:
  - { id: format, from_level: static, per_repo: echo formatted }
  - { id: lint, from_level: static, per_repo: echo clean }
  - { id: types, from_level: static, per_repo: echo typed }
  - { id: compile, from_level: build, per_repo: echo built }
  - id: unit
    from_level: build
    per_repo: echo coverage 80
    measures: [{ id: coverage, pattern: 'coverage (\\d+)', unit: '%', better: higher }]
`;

const productName = (index) => `p${String(index).padStart(3, '0')}`;

/** The oldest eight tenths are done, a tenth is held, and a tenth is open and has no run. */
export function tasksOf(count, products, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  return Array.from({ length: count }, (_, index) => {
    const [product, library] = [productName(Math.floor(random() * products)), pick(LIBRARIES)];
    return {
      index,
      id: `T-${String(index + 1).padStart(5, '0')}`,
      title: `${pick(VERBS)} ${pick(NOUNS)}`,
      product,
      library,
      repo: `${product}-${library}`,
      person: pick(PEOPLE),
      status: index < count * 0.8 ? 'done' : index < count * 0.9 ? 'in-progress' : 'open',
    };
  });
}

/** The collection. No repository is checked out, as on a team server. */
export function writeFiles(dir, products, tasks) {
  const names = Array.from({ length: products }, (_, index) => productName(index));
  const repos = names.flatMap((product) =>
    Object.entries(IMPACTS).map(
      ([name, impacts]) =>
        `  ${product}-${name}: { path: ${product}-${name}, impacts: [${impacts.map((to) => `${product}-${to}`).join(', ')}] }\n`,
    ),
  );
  const entries = tasks.map(
    ({ id, title, repo, status, person }) =>
      `  - id: ${id}\n    title: ${title}\n    repos: [${repo}]\n    status: ${status}\n${status === 'open' ? '' : `    assignee: ${person}\n`}`,
  );
  const layer = 'collection/_workspaces/large/default';
  const files = {
    '.deck/machine.yaml': `descriptor: ${layer}/workspace.yaml\n`,
    '.deck/toggles.yaml': '',
    [`${layer}/workspace.yaml`]: `backlog: [{ type: tasks, file: collection/board.yaml }]\nrepos:\n${repos.join('')}`,
    [`${layer}/choices.yaml`]: 'values: { gate_level: build }\n',
    [`${layer}/config/gates.yaml`]: GATES,
    'collection/board.yaml': `tasks:\n${entries.join('')}`,
  };
  for (const product of names) {
    files[`collection/_repos/${product}-api/rules/errors.md`] = '# Errors\n\nEvery error names its next step.\n';
  }
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
    writeFileSync(path.join(dir, file), text);
  }
}
