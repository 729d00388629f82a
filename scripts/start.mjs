// From a fresh clone to the dashboard on the demo workspace.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildIfStale, ensureInstalled, fail, ROOT, run, say } from './support/project.mjs';

const bin = path.join(ROOT, 'bin', 'deck.cjs');
const demo = path.join(ROOT, '.demo');
const state = path.join(demo, '.deck');

ensureInstalled();
if (!buildIfStale()) fail('the build failed; its output is above.');

// Settings for the user's own workspace must not steer the demo.
for (const name of Object.keys(process.env)) {
  if (name.startsWith('DECK_') && !['DECK_PUBLIC_URL', 'DECK_USER'].includes(name)) delete process.env[name];
}
if (!existsSync(path.join(state, 'demo.json')) && !run(process.execPath, [bin, 'demo', demo])) process.exit(1);
say('"npm link" in this folder puts the deck command on your PATH.\n');

// In this process, so that a signal needs no passing on. A later --port wins over PORT.
Object.assign(process.env, { DECK_ROOT: demo, DECK_HOME_STATE: path.join(state, 'home') });
const port = process.env.PORT ? ['--port', process.env.PORT] : [];
process.chdir(demo);
process.argv = [process.execPath, bin, 'serve', ...port, ...process.argv.slice(2)];
await import(pathToFileURL(bin).href);
