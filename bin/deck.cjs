#!/usr/bin/env node
const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');

const root = path.join(__dirname, '..');
const bundle = path.join(root, 'dist', 'cli.cjs');
// The build leaves the compiled code here, which Node 20 does not keep by itself. It suits one Node alone.
const cache = path.join(root, 'dist', 'code-cache', [process.version, process.platform, process.arch].join('-'));

const statusLine = path.join(root, 'dist', 'statusline.cjs');

process.env.DECK_PACKAGE_ROOT = root;
if (/^statusline( --no-color)?$/.test(process.argv.slice(2).join(' ')) && existsSync(statusLine)) {
  require(statusLine);
} else if (existsSync(bundle)) {
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, {
    filename: bundle,
    cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
  });
  module.exports = { script, cache };
  script.runInThisContext()({}, createRequire(bundle), { exports: {} }, bundle, path.dirname(bundle));
} else {
  console.error(`deck: not built yet. Run "npm run build" in ${root}.`);
  process.exitCode = 1;
}
