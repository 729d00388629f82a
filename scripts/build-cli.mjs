import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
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
    // Only the search for packages needs it, so it is a bundle of its own.
    '@npmcli/map-workspaces': './npm-workspaces.cjs',
  },
  // Code from a cache cannot use import(), so each becomes a require().
  supported: { 'dynamic-import': false },
  external: ['better-sqlite3', './npm-workspaces.cjs'],
  logLevel: 'warning',
};
// The status line loads the engine only when a file has changed, so the engine is a bundle of its own.
const engineApart = {
  name: 'engine-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/read$/ }, () => ({ path: './statusline-read.cjs', external: true })),
};
// Every command reads the whole of cli.cjs, so the MCP server and its SDK are a bundle of their own.
const mcpApart = {
  name: 'mcp-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^@\/lib\/mcp\/stdio$/ }, () => ({ path: './mcp.cjs', external: true })),
};
// So is the agent for proxies, which few commands need.
const proxyApart = {
  name: 'proxy-apart',
  setup: ({ onResolve }) => onResolve({ filter: /^\.\/proxy-agent$/ }, () => ({ path: './proxy.cjs', external: true })),
};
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
// The same library. Under the name that the SDK uses, esbuild runs the SDK before zod's classes exist.
const oneZod = {
  name: 'one-zod',
  setup: ({ onResolve, resolve }) =>
    onResolve({ filter: /^zod\/v4$/ }, ({ kind }) => resolve('zod', { kind, resolveDir: root })),
};
// Most commands start no process, hash nothing and match no measure, and each of these takes milliseconds to load.
const onFirstUse = {
  name: 'on-first-use',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:(child_process|crypto|os)|re2js)$/ }, ({ path: name, namespace }) =>
      namespace === 'file' ? { path: name, namespace: 'on-first-use' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'on-first-use' }, ({ path: name }) => ({
      resolveDir: root,
      contents: `for (const key of ${JSON.stringify(Object.keys(require(name)))})
        Object.defineProperty(exports, key, { enumerable: true, get: () => require('${name}')[key] });`,
    }));
  },
};
// The quick commands only read, so one that needs more than they share can start again in the whole bundle.
const QUICK_IMPORTS = ['./workspace', './graph', './toggle'];
const quickOnly = {
  name: 'quick-only',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /./ }, ({ path: name, kind, importer }) => {
      const isQuick = importer === path.join(root, 'lib/cli/commands/index.ts') && QUICK_IMPORTS.includes(name);
      return kind === 'dynamic-import' && !isQuick ? { path: 'rest', namespace: 'hand-over' } : undefined;
    });
    // With a `then` that never answers, the import never ends, and the first start goes no further.
    onLoad({ filter: /./, namespace: 'hand-over' }, () => ({ contents: 'exports.then = () => handOver();' }));
  },
};
// A description serves the references alone, and zod copies a schema to give it one.
const undescribed = {
  name: 'undescribed',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
      loader: 'ts',
      contents: readFileSync(file, 'utf8').replace(/\.describe\(\s*('[^'\n]*'|"[^"\n]*"),?\s*\)/g, ''),
    })),
};
// bin/deck.cjs compiles these as they stand, without copying them into a wrapper.
const wrapped = { banner: { js: '(function (require, __filename, __dirname, handOver) {' }, footer: { js: '})' } };
await Promise.all([
  build({
    ...options,
    ...wrapped,
    entryPoints: ['lib/cli/quick.ts'],
    outfile: 'dist/quick.cjs',
    plugins: [quickOnly, undescribed, onFirstUse],
  }),
  build({
    ...options,
    entryPoints: ['lib/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    ...wrapped,
    plugins: [operationModules, mcpApart, proxyApart, onFirstUse],
  }),
  build({ ...options, entryPoints: ['lib/services/http/proxy-agent.ts'], outfile: 'dist/proxy.cjs' }),
  build({ ...options, entryPoints: [require.resolve('@npmcli/map-workspaces')], outfile: 'dist/npm-workspaces.cjs' }),
  build({ ...options, entryPoints: ['lib/mcp/stdio.ts'], outfile: 'dist/mcp.cjs', plugins: [oneZod] }),
  build({
    ...options,
    entryPoints: ['lib/cli/statusline/main.ts'],
    outfile: 'dist/statusline.cjs',
    plugins: [engineApart, onFirstUse],
  }),
  build({ ...options, entryPoints: ['lib/cli/statusline/read.ts'], outfile: 'dist/statusline-read.cjs' }),
]);

// They are read as Latin-1, which needs no decoding. esbuild escapes all text but that of regular expressions.
for (const name of ['cli.cjs', 'quick.cjs']) {
  const file = path.join(root, 'dist', name);
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}
train(root);
