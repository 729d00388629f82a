import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { run } from './measure.mjs';

export const PEERS = { turbo: '2.11.14', nx: '24.1.1' };

// No telemetry, no cloud, and no look for a newer release.
const OFFLINE = {
  DO_NOT_TRACK: '1',
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  NX_NO_CLOUD: 'true',
  NX_USE_LOCAL: 'true',
  npm_config_offline: 'true',
};

/** Gives `work` turbo and nx as they run in a monorepo, and stops nx's daemon afterwards. */
export function withPeers({ dir }, { cwd, env }, work) {
  const prefix = process.env.DECK_BENCH_PEERS ?? path.join(dir, 'peers');
  const modules = path.join(prefix, 'node_modules');
  if (!existsSync(modules)) {
    const wanted = Object.entries(PEERS).map(([name, version]) => `${name}@${version}`);
    execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--no-audit', '--prefix', prefix, ...wanted]);
  }
  symlinkSync(modules, path.join(cwd, 'node_modules'));
  const at = { cwd, env: { ...env, ...OFFLINE, NX_DAEMON: 'true', NX_SOCKET_DIR: path.join(dir, 'nx') } };
  const tool =
    (...command) =>
    (...args) =>
      run([...command, ...args], at);
  const [platform] = readdirSync(path.join(modules, '@turbo'));
  const nx = tool(process.execPath, path.join(modules, '.bin', 'nx'));
  try {
    nx('daemon', '--start');
    return work({
      nx,
      turbo: tool(process.execPath, path.join(modules, '.bin', 'turbo')),
      nativeTurbo: tool(path.join(modules, '@turbo', platform, 'bin', 'turbo'), '--skip-infer'),
    });
  } finally {
    nx('daemon', '--stop');
  }
}
