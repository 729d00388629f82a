// node e2e/bench/diff.mjs: the benchmark's rows for a change of 5,000 files, after `npm run build`.
import { appendFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { DECK, inTurns, ratioRow, run, seeded, write } from './measure.mjs';
import { serveFolder } from './server/site.mjs';

const [FILES, FUNCTIONS, ROUNDS] = [5000, 30, 5];
const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-bench-')));
const root = path.join(home, 'shop');
const where = { cwd: path.join(root, 'app'), env: { PATH: process.env.PATH, HOME: home, DECK_ROOT: root } };
const git = (...args) => run(['git', ...args], where);
const layer = 'collection/_workspaces/shop/default';

/** Every tenth file holds tests. `edit` changes one line in every fifteenth function. */
function writeFiles(edit) {
  const next = seeded();
  for (let index = 0; index < FILES; index++) {
    const isTest = index % 10 === 0;
    const parts = Array.from({ length: FUNCTIONS }, (_, at) => {
      const value = next(100_000) + (at % 15 === 0 ? edit : 0);
      return isTest
        ? `test('prices order ${index}.${at}', () => {\n  assert.equal(price${at}({ cents: 100 }), ${value});\n});\n`
        : `export function price${at}(order) {\n  const cents = order.cents + ${value};\n  return Math.round(cents * rate);\n}\n`;
    });
    write(path.join(where.cwd, `src/part${index % 50}/file${index}${isTest ? '.test' : ''}.js`), parts.join('\n'));
  }
  git('add', '-A');
  git('commit', '-qm', 'Write the files');
}

async function medianOf(site, url) {
  const times = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const started = performance.now();
    const { status, body } = await site.send(url);
    if (status !== 200 || !body.includes('file0.test.js')) throw new Error(`${url} does not show the diff.`);
    times.push(performance.now() - started);
  }
  return times.slice(1).sort((a, b) => a - b)[ROUNDS >> 1];
}

try {
  write(path.join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  write(path.join(root, '.deck/machine.yaml'), `descriptor: ${layer}/workspace.yaml\n`);
  write(path.join(root, layer, 'workspace.yaml'), 'repos: { app: { path: app } }\n');
  write(path.join(root, layer, 'config/gates.yaml'), 'gates: [{ id: unit, per_repo: "true" }]\n');
  write(path.join(where.cwd, 'notes.txt'), '');
  git('init', '-qb', 'main');
  writeFiles(0);
  git('switch', '-qc', 'T-1');
  writeFiles(1);

  const bundle = () => run([...DECK, 'bundle', '--task', 'T-1'], { ...where, exits: [0, 1] });
  const commit = () => {
    appendFileSync(path.join(where.cwd, 'notes.txt'), 'more\n');
    git('commit', '-qam', 'Add a note');
  };
  const times = inTurns(ROUNDS, {
    git: () => git('diff', 'main', 'T-1'),
    fresh: { before: commit, work: bundle },
    again: bundle,
  });
  console.log(ratioRow('`bundle`, 5,000 changed files, after a commit', times.fresh, '`git diff`', times.git));
  console.log(ratioRow('`bundle`, 5,000 changed files, again', times.again, '`git diff`', times.git));

  run([...DECK, 'gate', 'run', '--task', 'T-1'], where);
  const collection = { ...where, cwd: path.join(root, 'collection') };
  for (const args of ['init -qb main', 'add -A', 'commit -qm Start']) run(['git', ...args.split(' ')], collection);
  for (const hasCheckouts of [true, false]) {
    const site = await serveFolder(home, root, {}, { hasCheckouts });
    const page = await medianOf(site, '/bundles/T-1').finally(site.stop);
    const where = hasCheckouts ? 'beside the checkout' : 'on a team server';
    console.log(ratioRow(`that bundle's page, ${where}`, page, '`git diff`', times.git));
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
