const PACK = 'packs/_workspaces/all/default';

export const AGENT_SHOP = {
  '.deck/workspace.yaml': `repos:
  schema: { path: schema, impacts: [orders] }
  orders: { path: orders }
backlog:
  - { type: tasks, file: packs/board.yaml }
`,
  '.deck/machine.yaml': 'packs_root: packs\n',
  '.deck/choices.yaml': 'values:\n  gate_level: static\nreasons:\n  gate_level: Nothing is built here.\n',
  'packs/board.yaml': `tasks:
  - { id: SHOP-4, title: Gift notes, repos: [schema], so_that: a gift says who sent it, acceptance: [A note is kept] }
  - { id: SHOP-5, title: Print gift notes, repos: [orders], depends_on: [SHOP-4] }
`,
  [`${PACK}/config/gates.yaml`]: `gates:
  - id: unit
    from_level: static
    per_repo: bash test.sh
    measures:
      - { id: coverage, pattern: 'covered (\\d+)', better: higher }
`,
  [`${PACK}/rules/money.md`]: 'Amounts are whole cents.\n',
  'schema/test.sh': 'echo covered 80',
  'orders/test.sh': 'echo covered 90',
};

/** `schema` impacts `orders`. SHOP-4 is free, and SHOP-5 waits for it. */
export function agentShop(box) {
  box.write(AGENT_SHOP);
  box.initRepos('schema', 'orders');
  return box;
}
