// Replays the last commits of any clone, and prints those that would block: node e2e/bench/check-changes.mjs CLONE [COUNT]
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { DECK, run, write } from './measure.mjs';

const [clone, count = '100'] = process.argv.slice(2);
if (!clone || !(Number(count) > 0)) {
  console.error('Usage: node e2e/bench/check-changes.mjs CLONE [COUNT]');
  process.exit(2);
}
const root = path.join(import.meta.dirname, '..', '..');
process.env.DECK_PACKAGE_ROOT = root;
const dir = mkdtempSync(path.join(tmpdir(), 'deck-replay-'));
const env = { PATH: process.env.PATH, HOME: path.join(dir, 'home'), GIT_CONFIG_NOSYSTEM: '1' };
const at = { cwd: path.join(dir, 'work'), env };

/** Those that `deck discover` suggests for the last commit, each in its folder. */
function suggestedGates() {
  run([...DECK, 'setup', '--packs-root', '../packs'], at);
  const { units, gates, problems } = JSON.parse(run([...DECK, 'discover', '--json'], { ...at, exits: [0, 1] }));
  for (const { message } of problems) console.error(message);
  const folderOf = (repo) => path.relative('project', units.find(({ name }) => name === repo)?.path ?? 'project');
  return gates
    .filter(({ taken }) => taken)
    .flatMap(({ gate, command, repos, once }) =>
      (once ? [''] : repos.map(folderOf)).map((dir) => ({ id: gate, command, dir })),
    );
}

try {
  write(path.join(env.HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  mkdirSync(at.cwd);
  run(['git', 'clone', '-q', path.resolve(clone), 'project'], at);
  const gates = suggestedGates();
  console.log(`Gates: ${[...new Set(gates.map(({ command }) => command))].join('; ')}\n`);
  const outfile = path.join(dir, 'replay.cjs');
  const entryPoints = [path.join(import.meta.dirname, 'replay.ts')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', define: { 'import.meta.url': '__filename' } });
  await createRequire(outfile)(outfile).replay(path.join(at.cwd, 'project'), Number(count), gates, env);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
