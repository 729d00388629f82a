#!/usr/bin/env node
const { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const path = require('node:path');

if (process.platform === 'win32') require('./platform.cjs');

const root = path.join(__dirname, '..');
const dist = path.join(root, 'dist');
const bundle = path.join(dist, 'cli.cjs');
const args = process.argv.slice(2).join(' ');

// Loading compiled code takes much of a short command's time, so these keep theirs apart. They run the same bundle.
const LOOKUPS = /^(root|repos|path|get|impact|order|toggle get)( |$)/;

/** Node 20 does not keep compiled code by itself. The build saves it for its own Node; under another, the first command does. */
function start() {
  const { Script } = require('node:vm');
  const kind = LOOKUPS.test(args) ? 'lookups' : 'all';
  const cache = path.join(dist, 'code-cache', [kind, process.version, process.platform, process.arch].join('-'));
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  if (!cachedData || process.env.DECK_TRAINING) process.on('exit', (code) => code === 0 && save(script, cache));
  const load = (wanted) => require(wanted.startsWith('.') ? path.join(dist, wanted) : wanted);
  script.runInThisContext()(load, bundle, dist);
}

function save(script, cache) {
  const draft = `${cache}.${process.pid}`;
  try {
    mkdirSync(path.dirname(cache), { recursive: true });
    try {
      // Fails before the work where it cannot be kept.
      writeFileSync(draft, '');
      writeFileSync(draft, script.createCachedData(), { flush: true });
      renameSync(draft, cache);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // An installation that this user may not write to only starts slower.
  }
}

process.env.DECK_PACKAGE_ROOT = root;
if (!existsSync(bundle)) {
  console.error(`deck: not built yet. Run "npm run build" in ${root}.`);
  process.exitCode = 1;
} else if (/^statusline( --no-color)?$/.test(args)) {
  require(path.join(dist, 'statusline.cjs'));
} else {
  start();
}
