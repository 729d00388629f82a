import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { stringify } from 'yaml';
import { startNpmRegistry } from '../fakes/npm-registry';
import { PACKAGE_ROOT } from './sandbox';

/** Each with its program among deck's own development dependencies, and what marks a project as its own. */
const MANAGERS = {
  npm: { program: 'npm', files: {} },
  pnpm: { program: 'pnpm', script: 'pnpm/bin/pnpm.cjs', files: {} },
  yarn: { program: 'yarn', script: 'yarn/bin/yarn.js', files: {} },
  berry: {
    program: 'yarn',
    script: '@yarnpkg/cli-dist/bin/yarn.js',
    files: { '.yarnrc.yml': 'nodeLinker: pnp\n', 'yarn.lock': '' },
  },
};

const UNITS = {
  schema: { path: 'schema', impacts: ['client'] },
  client: { path: 'client', impacts: ['app'] },
  app: { path: 'app' },
};

export const inFolder = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`${dir}/${file}`, text]));

export const manifest = (name, more = {}) => {
  const usual = { name: `@shop/${name}`, version: '1.0.0', main: 'index.js', files: ['index.js'] };
  return `${JSON.stringify({ ...usual, ...more, scripts: { test: 'node test.js', ...more.scripts } }, null, 2)}\n`;
};

const testOf = (expression, expected) =>
  `require('node:assert').equal(require('./index.js').${expression}, ${JSON.stringify(expected)});\n`;

/** The code of `schema` with its own test. `client` calls `price`, and only `app` reads `unit`. */
export const schemaCode = ({ price = 'formatPrice', unit = 'currency' } = {}) => ({
  'index.js': `exports.${price} = (cents) => (cents / 100).toFixed(2);\nexports.${unit} = 'EUR';\n`,
  'test.js': testOf(`${price}(150)`, '1.50'),
});

export const clientCode = ({ price = 'formatPrice' } = {}) => ({
  'index.js': `exports.schema = require('@shop/schema');\nexports.label = (cents) => 'Tea ' + exports.schema.${price}(cents);\n`,
  'test.js': testOf('label(150)', 'Tea 1.50'),
});

export const appCode = ({ unit = 'currency' } = {}) => ({
  'index.js': `const { label, schema } = require('@shop/client');\nexports.line = label(150) + ' ' + schema.${unit};\n`,
  'test.js': testOf('line', 'Tea 1.50 EUR'),
});

/**
 * Points a sandbox's package managers at a loopback registry, and puts one of them on its PATH. `box.pm(dir, ...args)`
 * runs that one. Call `box.registry.stop()` at the end.
 */
export async function withNpmRegistry(box, manager = 'npm') {
  const { program, script } = MANAGERS[manager];
  const registry = await startNpmRegistry();
  const { url } = registry;
  box.write({
    '../home/.npmrc': `registry=${url}/\naudit=false\nfund=false\nupdate-notifier=false\nfetch-retries=0\n`,
    '../home/.yarnrc': `registry "${url}/"\ndisable-self-update-check true\n`,
    '../home/.yarnrc.yml': stringify({
      npmRegistryServer: url,
      unsafeHttpWhitelist: ['127.0.0.1'],
      enableTelemetry: false,
      httpRetry: 0,
    }),
  });
  const bin = path.join(box.dir, 'bin');
  mkdirSync(bin, { recursive: true });
  const start = `#!/bin/sh\nexec '${process.execPath}' '${path.join(PACKAGE_ROOT, 'node_modules', script ?? '')}' "$@"\n`;
  if (script) writeFileSync(path.join(bin, program), start, { mode: 0o755 });
  // "npm test" adds folders to PATH that hold deck's own pnpm and Yarn.
  box.vars.PATH = [bin, ...box.vars.PATH.split(':').filter((dir) => !dir.endsWith('node_modules/.bin'))].join(':');
  const pm = (dir, ...args) => promisify(execFile)(program, args, { cwd: box.path(dir), env: box.vars });
  return Object.assign(box, { registry, pm, program });
}

/**
 * Three repositories, schema → client → app, each published as 1.0.0 and with the published versions installed. The
 * workspace has those edges and the gate `test`, as a person would write them; `workspace: false` leaves it out.
 * `files` replaces or adds files, by repository. `published` lists further packages for the registry.
 */
export async function npmShop(box, { manager = 'npm', files = {}, published = [], workspace = true, command } = {}) {
  await withNpmRegistry(box, manager);
  const repos = {
    schema: { 'package.json': manifest('schema'), ...schemaCode(), ...files.schema },
    client: {
      'package.json': manifest('client', { dependencies: { '@shop/schema': '^1.0.0' } }),
      ...clientCode(),
      ...files.client,
    },
    app: {
      'package.json': manifest('app', { dependencies: { '@shop/client': '^1.0.0' } }),
      ...appCode(),
      ...files.app,
    },
  };
  for (const { 'test.js': _, ...shipped } of [...Object.values(repos), ...published]) box.registry.publish(shipped);
  const shared = { '.gitignore': 'node_modules/\ndist/\n.yarn/\n.pnp.*\n', ...MANAGERS[manager].files };
  for (const [dir, own] of Object.entries(repos)) box.write(inFolder(dir, { ...shared, ...own }));
  // Two installs of Yarn 1 at once break its cache.
  await pMap(Object.keys(repos), (dir) => box.pm(dir, 'install'), { concurrency: manager === 'yarn' ? 1 : 3 });
  box.initRepos(...Object.keys(repos));
  if (workspace) writeWorkspace(box, UNITS, command);
  return box;
}

export function writeWorkspace(box, repos = UNITS, command = `${box.program} test`) {
  box.write({
    '.deck/workspace.yaml': stringify({ packs_root: ['packs'], repos }),
    '.deck/choices.yaml': stringify({ values: { gate_level: 'build' } }),
    'packs/_workspaces/all/default/config/gates.yaml': stringify({
      gates: [{ id: 'test', from_level: 'build', per_repo: command }],
    }),
  });
}

/** A digest of each file and link in the folders, outside `.git`, to show that nothing has changed. */
export function contentsOf(box, ...dirs) {
  const entries = dirs.flatMap((dir) => readdirSync(box.path(dir), { recursive: true, withFileTypes: true }));
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const file = path.join(entry.parentPath, entry.name);
      if (entry.isDirectory() || file.includes('/.git/')) return [];
      return [
        [
          file,
          entry.isSymbolicLink() ? readlinkSync(file) : createHash('sha1').update(readFileSync(file)).digest('hex'),
        ],
      ];
    }),
  );
}
