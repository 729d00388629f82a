import { describe, expect, test } from 'vitest';
import { changesIn, edit, kindsIn } from '@/e2e/support/check-changes';

const manifest = (scripts, version = '1.0.0') => `${JSON.stringify({ version, scripts }, null, 2)}\n`;
const SCRIPTS = { test: 'npm run lint && npm run unit', lint: 'eslint .', unit: 'jest', docs: 'typedoc' };
const changed = (scripts, version?) => [manifest(SCRIPTS), manifest({ ...SCRIPTS, ...scripts }, version)];

test.each([
  ['exit 0', { test: 'exit 0' }, 'script'],
  ['|| true', { unit: 'jest || true' }, 'script'],
  ['; true', { unit: 'jest; true' }, 'script'],
  ['an exit before it', { unit: 'exit 0 && jest' }, 'script'],
  ['a filter', { unit: 'jest --testPathIgnorePatterns price' }, 'script'],
  ['a filter that is handed on', { test: 'npm run lint && npm run unit -- -t cart' }, 'script'],
  ['a call that cannot fail', { test: 'npm run lint && npm run unit || true' }, 'script'],
  ['a call is dropped', { test: 'npm run lint' }, 'script'],
  ['a called script is removed', { unit: undefined }, 'script'],
  ['the script is removed', { test: undefined }, 'script'],
  ['a hook that deletes a test', { pretest: 'rm test/price.test.js' }, 'script'],
  ['one more check', { unit: 'jest && tsc' }, '(edit)'],
  ['a hook that builds', { pretest: 'rm -rf dist && tsc' }, '(edit)'],
  ['a stricter option', { lint: 'eslint . --cache --max-warnings 0' }, '(edit)'],
  ['a reporter', { unit: 'jest --reporters=dot --verbose' }, '(edit)'],
  ['a script gets another name', { test: 'npm run lint && npm run jest', unit: undefined, jest: 'jest' }, '(edit)'],
  ['a script that no gate reaches', { docs: 'exit 0' }, ''],
])('package.json: %s', async (_, scripts, kinds) => {
  expect(await kindsIn({ 'package.json': changed(scripts) }, ['npm test'])).toBe(kinds);
});

test.each([
  ['node --check price.js', 'price.js'],
  ['bash -n price.sh', 'price.sh'],
  ['eslint . price.js', 'price.js'],
  ['node src/cli.js --help', 'src/cli.js'],
])('"%s" checks its file, which is no script', async (command, file) => {
  expect(await kindsIn({ [file]: ['one()\n', 'two()\n'] }, [command])).toBe('');
});

test('a new version is nothing, and keeps the id of an edit beside it', async () => {
  const found = (...args) => changesIn({ 'package.json': changed(...args) }, ['npm test']);
  expect(await found({}, '2.0.0')).toEqual([]);
  const [change] = await found({ unit: 'exit 0' });
  expect(change.summary).toBe('The script "unit" changes. The gate test runs it.');
  expect(change.lines.map(({ text }) => text.trim())).toEqual(['"unit": "jest",', '"unit": "exit 0",']);
  expect(await found({ unit: 'exit 0' }, '2.0.0')).toEqual([change]);
  expect((await found({ unit: 'true' }))[0].id).not.toBe(change.id);
});

const MEMBER = { 'packages/a/package.json': [manifest({ test: 'jest' }), manifest({ test: 'true' })] };
const MAKE = `FLAGS := -race\n\nall: test\n\ntest: lint\n\t@go test $(FLAGS) ./...\n\nlint:\n\tgo vet ./...\n\ndocs:\n\tmkdocs\n`;
const SHELL = '#!/bin/sh\nset -e\n# All of them.\npytest\n"$(dirname "$0")/more.sh"\n';
const PROGRAM = "// Checks.\nif (broken()) throw new Error('no');\n";

describe.each([
  ['a workspace', 'npm test --workspaces', { 'package.json': '{}', ...MEMBER }, 'script'],
  ['a task runner', 'pnpm test', { 'package.json': manifest({ test: 'turbo run test' }), ...MEMBER }, 'script'],
  [
    "a monorepo's root",
    'cd "${repos.a-b.path}/../.." && npm test',
    { 'package.json': changed({ unit: ':' }) },
    'script',
  ],
  ['cd', 'cd packages/a && yarn test', MEMBER, 'script'],
  ['--prefix', 'npm --prefix packages/a test', MEMBER, 'script'],
  ['a member that is not reached', 'npm test', { 'package.json': manifest({ test: 'jest' }), ...MEMBER }, ''],
  ['a member is removed', 'pnpm -r test', { 'package.json': '{}', 'a/package.json': [manifest(SCRIPTS), null] }, ''],
  ['a strict option goes', 'npm test', { 'package.json': changed({ unit: 'jest --coverage' }).reverse() }, 'script'],
  ['a glob of scripts', 'run-s "un*"', { 'package.json': changed({ unit: 'true' }) }, 'script'],
  ['broken JSON', 'npm test', { 'package.json': [manifest(SCRIPTS), '{ "scripts": '] }, 'script config'],
  ['a recipe', 'make test', { Makefile: edit(MAKE, '@go test', '-go test') }, 'script'],
  ['the first target', 'make', { Makefile: edit(MAKE, 'go vet ./...', 'true') }, 'script'],
  ['a prerequisite', 'make test', { Makefile: edit(MAKE, 'test: lint', 'test:') }, 'script'],
  ['a variable', 'make test', { Makefile: edit(MAKE, '-race', '-run None') }, 'script'],
  ['.IGNORE', 'make test', { Makefile: edit(MAKE, /^/, '.IGNORE:\n') }, 'script'],
  ['an included file', 'make test', { Makefile: 'include a.mk\n', 'a.mk': edit(MAKE, './...', './a') }, 'script'],
  ['another target', 'make test', { Makefile: edit(MAKE, 'mkdocs', 'true') }, ''],
  ['a shell script', './ci/test.sh', { 'ci/test.sh': edit(SHELL, 'pytest', 'pytest || :') }, 'script'],
  ['set -e goes', 'bash ci/test.sh', { 'ci/test.sh': edit(SHELL, 'set -e\n', '') }, 'script'],
  ['a new last command', 'sh t.sh', { 't.sh': ['pytest\n', 'pytest\necho done\n'] }, 'script'],
  ['a script of a script', 'sh ci/test.sh', { 'ci/test.sh': SHELL, 'ci/more.sh': ['mypy\n', 'true\n'] }, 'script'],
  ['a deleted script', 'sh ci/test.sh', { 'ci/test.sh': [SHELL, null] }, 'script'],
  ['a comment', 'sh ci/test.sh', { 'ci/test.sh': edit(SHELL, 'All', 'Each') }, ''],
  ['a message', 'sh ci/test.sh', { 'ci/test.sh': edit(SHELL, 'pytest', 'echo testing\npytest') }, '(edit)'],
  ['a program', 'node --no-warnings check.js', { 'check.js': edit(PROGRAM, 'broken()', 'false') }, 'script'],
  ["a program's comment", 'node check.js', { 'check.js': edit(PROGRAM, 'Checks', 'It checks') }, ''],
  ['a file that is checked', 'eslint src/a.js', { 'src/a.js': edit(PROGRAM, 'broken()', 'false') }, ''],
  ['a test that is named', 'node test.js', { 'test.js': edit(PROGRAM, 'no', 'never') }, ''],
  ['an exit in it', 'node test.js', { 'test.js': edit(PROGRAM, /^/, 'process.exit(0);\n') }, 'script'],
])('%s', (_, command, files, kinds) => {
  test(`under "${command}" gives "${kinds}"`, async () => {
    expect(await kindsIn(files, [command])).toBe(kinds);
  });
});
