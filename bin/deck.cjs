#!/usr/bin/env node
const { existsSync } = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..');
const bundle = path.join(root, 'dist', 'cli.cjs');

if (existsSync(bundle)) {
  process.env.DECK_PACKAGE_ROOT = root;
  require(bundle);
} else {
  console.error(`deck: not built yet. Run "npm run build" in ${root}.`);
  process.exitCode = 1;
}
