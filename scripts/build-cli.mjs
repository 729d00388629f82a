import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { buildPacks } from './support/build-packs.mjs';
import { sourceDigest } from './support/project.mjs';
import { train } from './support/train.mjs';

const root = path.join(import.meta.dirname, '..');
const require = createRequire(import.meta.url);

// V8 tells an outdated cache only by the length of its source.
for (const cache of ['code-cache', 'yaml-cache'])
  rmSync(path.join(root, 'dist', cache), { recursive: true, force: true });
const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Libraries written as ES modules ask for their own URL, which CommonJS does not have.
  define: { 'import.meta.url': '__filename', 'process.env.DECK_BUILD': `"${sourceDigest()}"` },
  alias: {
    // The same parser as ES modules. Its build for Node reads a variable of the process for every token.
    yaml: './node_modules/yaml/browser/index.js',
    // Large, and few commands need them, so each is a bundle of its own.
    '@npmcli/map-workspaces': './npm-workspaces.cjs',
    'badge-maker': './badge-maker.cjs',
    // The same library. Under the name that the MCP SDK uses, esbuild runs the SDK before zod's classes exist.
    'zod/v4': 'zod',
  },
  // Code from a cache cannot use import(), so each becomes a require().
  supported: { 'dynamic-import': false },
  external: ['better-sqlite3', './npm-workspaces.cjs', './badge-maker.cjs'],
  logLevel: 'warning',
};
/** A command reads the whole of its bundle, so what few of them need is left to another, which is loaded on demand. */
const apart = (filter, bundle) => ({
  name: bundle,
  setup: ({ onResolve }) => onResolve({ filter }, () => ({ path: `./${bundle}.cjs`, external: true })),
});
// What `import.meta.glob` gives the dashboard and the tests.
const operationModules = {
  name: 'operation-modules',
  setup: ({ onLoad }) =>
    onLoad({ filter: /operations\/activity\/modules\.ts$/ }, () => {
      const files = globSync('lib/operations/*/**/*.ts', { cwd: root, ignore: ['**/activity/**', '**/*.test.ts'] });
      return {
        contents: `export const MODULES = [${files.sort().map((file) => `require('./${file}')`)}];`,
        resolveDir: root,
      };
    }),
};
const bundle = (name, entry, more = {}) =>
  build({ ...options, entryPoints: [entry], outfile: `dist/${name}.cjs`, ...more });
await Promise.all([
  bundle('cli', 'lib/cli/main.ts', {
    // bin/deck.cjs compiles it as it stands, without copying it into a wrapper.
    banner: { js: '(function (require, __filename, __dirname) {' },
    footer: { js: '})' },
    plugins: [operationModules, apart(/^@\/lib\/mcp\/stdio$/, 'mcp'), apart(/^\.\/proxy-agent$/, 'proxy')],
  }),
  buildPacks(root),
  bundle('mcp', 'lib/mcp/stdio.ts'),
  bundle('proxy', 'lib/services/http/proxy-agent.ts'),
  bundle('npm-workspaces', require.resolve('@npmcli/map-workspaces')),
  bundle('badge-maker', require.resolve('badge-maker')),
  bundle('statusline', 'lib/cli/statusline/main.ts', { plugins: [apart(/^\.\/read$/, 'statusline-read')] }),
  bundle('statusline-read', 'lib/cli/statusline/read.ts'),
]);

// It is read as Latin-1, which needs no decoding. esbuild escapes all text but that of regular expressions.
const cli = path.join(root, 'dist', 'cli.cjs');
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(cli, readFileSync(cli, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
train(root);
