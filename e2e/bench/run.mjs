// Usage: npm run bench [-- PART...]. Prints the table of docs/performance.md. It needs npm, git and GNU time.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import path from 'node:path';
import { buildIfStale, fail, say } from '../../scripts/support/project.mjs';
import { gates, impact, memory, scaling, start } from './commands.mjs';
import { write } from './measure.mjs';
import { PEERS } from './peers.mjs';

const PARTS = { impact, start, gates, scaling, memory };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) fail(`there is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
if (!process.env.DECK_BENCH_BUILT && !buildIfStale()) fail('the build failed; its output is above.');

const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-bench-')));
const env = { PATH: process.env.PATH, HOME: path.join(dir, 'home'), GIT_CONFIG_NOSYSTEM: '1' };
write(path.join(env.HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
// Ctrl-C ends the command that is being timed, and its part then cleans up.
let isInterrupted = false;
process.on('SIGINT', () => {
  isInterrupted = true;
});

const rows = [];
for (const name of names) {
  await new Promise((resolve) => setTimeout(resolve, 10));
  if (isInterrupted) break;
  say(`measuring ${name}`);
  try {
    rows.push(...(await PARTS[name]({ dir, env })));
  } catch (error) {
    console.error(error);
    rows.push({ work: `The part \`${name}\``, measured: 'not measured', met: false });
  }
}
rmSync(dir, { recursive: true, force: true });

const line = (cells) => `| ${cells.join(' | ')} |`;
const peers = Object.entries(PEERS).map((peer) => peer.join(' '));
const machine = `${cpus().length} × ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, ${process.platform}; Node ${process.versions.node}, ${peers.join(', ')}.\n`);
console.log(line(['Work', 'deck', 'Beside', 'Ratio', 'Target', 'Met']));
console.log(line(Array(6).fill('---')));
for (const { work, measured, beside = '', result = '', target = '', met } of rows)
  console.log(line([work, measured, beside, result, target, met === undefined ? '' : met ? 'yes' : '**no**']));
if (isInterrupted || rows.some(({ met }) => met === false)) process.exitCode = 1;
