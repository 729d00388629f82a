// What the tests of the Cargo and Go packs share.
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { readPackages, treeOnDisk } from '@/lib/engine/ecosystems/read';
import { ecosystemsOf } from '@/lib/engine/packs/ecosystems';
import { Sandbox } from './sandbox';

/** They let each tool run in a temporary home, with no network. */
const TOOL_VARS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(homedir(), '.rustup'),
  RUSTUP_AUTO_INSTALL: '0',
  GOPROXY: 'off',
  GOSUMDB: 'off',
  // Go's modules are otherwise read-only, and the sandbox could not be removed.
  GOFLAGS: '-modcacherw',
};

export const lacks = (tool) =>
  spawnSync(tool, ['version'], { cwd: '/', env: { ...process.env, ...TOOL_VARS } }).status !== 0;

export function toolSandbox(files = {}) {
  const box = new Sandbox(files);
  Object.assign(box.vars, TOOL_VARS);
  return box;
}

/** What a shipped pack's built script reads in some files. */
export async function readingOf(id, files, vars = {}) {
  const box = toolSandbox(files);
  onTestFinished(() => box.remove());
  const env = box.env({ vars });
  const ecosystem = ecosystemsOf([], []).find((each) => each.id === id);
  const reading = await readPackages(env, ecosystem, await treeOnDisk(env, box.root));
  const at = (dir) => reading.packages.find((each) => each.dir === dir);
  return { ...reading, at, commandsAt: (dir) => at(dir).gates.map(({ command }) => command) };
}
