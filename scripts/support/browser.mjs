import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { run, runTool, say } from './project.mjs';

// The shell is the same engine without a window, whose address bar the full browser builds anew for each test.
const PACKAGES = ['chromium-headless-shell', 'chromium'];
const NAMES = [...PACKAGES, 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** The browser that DECK_CHROMIUM names, else one on PATH. Undefined leaves the choice to Playwright. */
export function findChromium() {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  // Ubuntu's package is a stub that may have no browser behind it.
  return process.env.DECK_CHROMIUM || candidates.find((file) => spawnSync(file, ['--version']).status === 0);
}

/** Tells whether there is a browser afterwards. */
export async function ensureChromium() {
  const { chromium } = await import('@playwright/test');
  if (findChromium() || existsSync(chromium.executablePath())) return true;
  say('installing Chromium');
  const installs = (name) => aptGet('install', '-y', '--no-install-recommends', name) && findChromium();
  if (aptGet('update') && PACKAGES.some(installs)) return true;
  return runTool('playwright', ['install', 'chromium']);
}

/** As root, or through a sudo that asks for no password. */
function aptGet(...args) {
  const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
  if (spawnSync('apt-get', ['--version']).status !== 0) return false;
  return process.getuid?.() === 0 ? run('env', command) : run('sudo', ['-n', 'env', ...command]);
}
