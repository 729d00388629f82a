// Builds deck when npm installs it from a git URL. In a checkout it does nothing. Node built-ins only.
import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { fail, ROOT, run } from './support/project.mjs';

const { npm_config_global: global, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: nested } = process.env;
const ci = (dir, ...flags) =>
  run('npm', [
    'ci',
    '--global=false',
    '--location=project',
    '--prefix',
    dir,
    '--no-audit',
    '--no-fund',
    '--ignore-scripts',
    ...flags,
  ]) || fail('"npm ci" failed; its output is above.');

if (path.basename(ROOT).startsWith('git-clone')) {
  if (!existsSync(path.join(ROOT, 'dist', 'cli.cjs'))) {
    // Under -g, npm gives its clone no development dependencies.
    if (!existsSync(path.join(ROOT, 'node_modules', 'next'))) ci(ROOT, '--include=dev');
    if (!run(process.execPath, [path.join(ROOT, 'scripts', 'build.mjs')]))
      fail('the build failed; its output is above.');
  }
  if (global === 'true' && prefix && !nested) replaceLinkToClone(path.join(prefix, 'lib', 'node_modules', 'deck'));
}

/** `npm install -g git+…` links the package to a clone that it then deletes. */
function replaceLinkToClone(installed) {
  if (
    !lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() ||
    realpathSync(installed) !== realpathSync(ROOT)
  )
    return;
  rmSync(installed);
  mkdirSync(installed);
  for (const name of ['package.json', 'package-lock.json'])
    copyFileSync(path.join(ROOT, name), path.join(installed, name));
  ci(installed, '--omit=dev');
}
