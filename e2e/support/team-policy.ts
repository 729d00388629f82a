export const GATES = 'packs/_workspaces/all/default/config/gates.yaml';
const TEAM = 'packs/_workspaces/shop/default';

export const gatesWith = (unit) => `gates:
  - { id: lint, per_repo: test -f README.md }
  - { id: unit, from_level: build, per_repo: ${JSON.stringify(unit)}, when: { unit_tests: required } }
`;

/** `lib` impacts `api`, the collection is in git, and T-1 has a commit on its own branch of `lib`. */
export function shopOnBranch(box) {
  box.write({
    '.deck/machine.yaml': `descriptor: ${TEAM}/workspace.yaml\n`,
    '.deck/toggles.yaml': 'version: 1\n',
    [`${TEAM}/workspace.yaml`]: 'repos:\n  lib: { path: lib, impacts: [api] }\n  api: { path: api }\n',
    [`${TEAM}/choices.yaml`]: 'values:\n  gate_level: build\n  unit_tests: required\n',
    [GATES]: gatesWith('bash test.sh'),
    'lib/test.sh': 'echo fine\n',
    'api/test.sh': 'echo fine\n',
  });
  box.initRepos('packs', 'lib', 'api');
  const base = box.git('lib', 'rev-parse', 'HEAD').slice(0, 7);
  box.git('lib', 'switch', '-qc', 'T-1-totals');
  const head = box.commit('lib', 'Round the totals', { 'src/totals.txt': 'rounded\n' }).slice(0, 7);
  return { base, head };
}

/** A teammate's commit on `lib`'s main. */
export function moveBase(box, files) {
  box.git('lib', 'switch', '-q', 'main');
  const base = box.commit('lib', 'Other work', files).slice(0, 7);
  box.git('lib', 'switch', '-q', 'T-1-totals');
  return base;
}
