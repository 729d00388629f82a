import { stringify } from 'yaml';

/** schema → orders and docs apart, with one gate and a file board, in a browser test's sandbox. */
export function writeBoard(box, board, moreSources = []) {
  const repos = { schema: { path: 'schema', impacts: ['orders'] }, orders: { path: 'orders' }, docs: { path: 'docs' } };
  box.write({
    '.deck/workspace.yaml': stringify({
      packs_root: ['packs'],
      repos,
      scopes: { writing: { repos: ['docs'] } },
      backlog: [{ type: 'tasks', file: 'board.yaml' }, ...moreSources],
    }),
    '.deck/choices.yaml': 'values: { gate_level: static }\n',
    'packs/_workspaces/all/default/config/gates.yaml': 'gates: [{ id: lint, per_repo: "true" }]\n',
    'board.yaml': typeof board === 'string' ? board : stringify({ tasks: board }),
  });
}
