import { describe, expect, test } from 'vitest';
import { lacks, readingOf } from '@/e2e/support/compiled';

const module = (dir, name, more = '') => ({
  [`${dir}/go.mod`]: `module ${name}\n\ngo 1.21\n${more}`,
  [`${dir}/code.go`]: '',
});
const needsOf = ({ needs }) => needs.map(({ name, from, newest }) => [name, from, newest]);

describe.skipIf(lacks('go'))('reading Go modules', () => {
  test('requirements are followed through replacements and workspaces', async () => {
    const { packages, problems, at, commandsAt } = await readingOf('go', {
      'go.work': 'go 1.99\nuse (\n./api\n./examples/listed\n)\nreplace x.test/beside => ../beside\n',
      ...module(
        'api',
        'x.test/api',
        `toolchain go1.99.0\r
require (
  x.test/listed v0.0.0
  x.test/beside v1.0.0
  x.test/apart v1.0.0
  x.test/forked v1.0.0
  "x.test/money/v3" v3.1.0 // indirect
)
replace x.test/apart => ../apart
replace x.test/forked v1.0.0 => y.test/fork v0.2.0
replace x.test/money/v3 v3.0.0 => ../elsewhere
`,
      ),
      ...module('examples/listed', 'x.test/listed'),
      ...module('apart', 'x.test/apart', 'require x.test/api v1.0.0\n'),
      ...module('api/testdata/sample', 'x.test/sample'),
      ...module('_old', 'x.test/old'),
      'tools/go.mod': 'module x.test/tools\n',
      'assets/go.mod': '',
      'emptied/go.mod': '',
      'emptied/code.go': '',
      'broken/go.mod': 'module x.test/broken\n\nrequire x.test/api\n',
    });
    expect(problems).toMatchObject([{ file: 'broken/go.mod', line: 3 }, { file: 'emptied/go.mod' }]);
    expect(packages.map(({ name, root }) => `${name} in ${root}`)).toEqual([
      'null in .',
      'x.test/apart in apart',
      'x.test/api in .',
      'x.test/listed in .',
      'x.test/tools in tools',
    ]);
    expect(needsOf(at('api'))).toEqual([
      ['x.test/listed', 'workspace', null],
      ['x.test/beside', 'folder', null],
      ['x.test/apart', 'workspace', null],
      ['y.test/fork', 'registry', [1]],
      ['x.test/money/v3', 'registry', [3]],
    ]);
    expect(needsOf(at('apart'))).toEqual([['x.test/api', 'registry', [1]]]);
    expect(commandsAt('.')[0]).toBe('go vet ./api/... ./examples/listed/...');
    expect(commandsAt('apart')[0]).toBe('GOWORK=off go vet ./...');
    expect(commandsAt('tools')).toEqual([]);
  });

  test('the gates of a module that no go.work of its checkout lists use none', async () => {
    const { commandsAt } = await readingOf('go', {
      ...module('.', 'x.test/app'),
      'app_test.go': '',
      ...module('untested', 'x.test/untested'),
    });
    expect(commandsAt('untested')).toEqual(['GOWORK=off go vet ./...']);
    expect(commandsAt('.')).toEqual(['GOWORK=off go vet ./...', 'GOWORK=off go test -count=1 ./...']);
  });

  test('a module of tests has needs, and is no unit', async () => {
    const { packages, at } = await readingOf('go', {
      ...module('.', 'x.test/app'),
      ...module('tests/e2e', 'x.test/app/tests/e2e', 'require x.test/money v1.0.0\n'),
      ...module('tests/testdata/sample', 'x.test/sample'),
    });
    expect(packages.map(({ dir }) => dir)).toEqual(['.', 'tests/e2e']);
    expect(at('tests/e2e')).toMatchObject({ name: null, is_workspace: true, needs: [{ name: 'x.test/money' }] });
  });

  test('a module answers to the earlier majors that its checkout no longer has', async () => {
    const { packages } = await readingOf('go', { ...module('.', 'x.test/money'), ...module('v3', 'x.test/money/v3') });
    expect(packages.map(({ name, dir, series }) => [name, dir, series])).toEqual([
      ['x.test/money', '.', [1]],
      ['x.test/money/v3', 'v3', [3]],
      ['x.test/money/v2', 'v3', [3]],
    ]);
  });
});
