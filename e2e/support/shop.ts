import { rmSync } from 'node:fs';
import { stringify } from 'yaml';
import { showBundle } from '@/lib/operations/bundles/show';
import { runGates } from '@/lib/operations/gates/run';
import { callIn, sandbox } from './fixtures';

export const SHARED_PACK = 'packs/_workspaces/all/default';

const REPOS = {
  schema: { path: 'schema', impacts: ['orders'] },
  orders: { path: 'orders', impacts: ['web'] },
  web: { path: 'web' },
  docs: { path: 'docs' },
};

/** A gate that fails while `<root>/../fail-<gate>-<repo>` exists, which is outside every input. */
export const gate = (id, more = {}) => ({
  id,
  per_repo: `test ! -e \${deck.root}/../fail-${id}-\${repo.name}`,
  ...more,
});

/** schema → orders → web, and docs apart, as real repositories with one shared pack. */
export function shop({
  gates = [gate('lint'), gate('unit', { from_level: 'build' })],
  repos = REPOS,
  descriptor = {},
  choices = { values: { gate_level: 'build' } },
  files = {},
  git = true,
} = {}) {
  const box = sandbox({
    '.deck/workspace.yaml': stringify({ packs_root: ['packs'], repos, ...descriptor }),
    '.deck/choices.yaml': stringify(choices),
    [`${SHARED_PACK}/config/gates.yaml`]: stringify({ gates }),
    ...files,
  });
  if (git) box.initRepos(...Object.values(repos).map(({ path }) => path));
  let edits = 0;
  return Object.assign(box, {
    run: (input = {}, where = {}) => callIn(box, runGates, { task: 'T-1', ...input }, where),
    bundle: (input = {}, where = {}) => callIn(box, showBundle, { task: 'T-1', ...input }, where),
    change: (repo, message = 'T-1: Change it') => box.commit(repo, message, { 'code.txt': `edit ${++edits}\n` }),
    breakGate: (id, repo) => box.write({ [`../fail-${id}-${repo}`]: '' }),
    mendGate: (id, repo) => rmSync(box.path(`../fail-${id}-${repo}`)),
    setGates: (list) => box.write({ [`${SHARED_PACK}/config/gates.yaml`]: stringify({ gates: list }) }),
  });
}

export const blockerIds = (bundle) => bundle.verdict.blockers.map(({ id }) => id);
export const caveatKinds = (bundle) => bundle.verdict.caveats.map(({ kind }) => kind);
export const cellsOf = (run) =>
  Object.fromEntries(run.gates.flatMap(({ cells }) => cells.map(({ check, status }) => [check, status])));
export const executed = (run) =>
  run.gates.flatMap(({ cells }) => cells.filter(({ logged }) => logged).map(({ check }) => check));
