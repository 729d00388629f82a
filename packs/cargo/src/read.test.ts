import { describe, expect, test } from 'vitest';
import { lacks, readingOf } from '@/e2e/support/compiled';
import { newestAllowed } from './requirements';

const crate = (dir, name, more = '') => ({
  [`${dir}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "0.3.1"\nedition = "2021"\n${more}`,
  [`${dir}/src/lib.rs`]: '',
});
const needsOf = ({ needs }) => needs.map(({ name, from, newest, dev }) => [name, from, newest, dev]).sort();

test.each([
  ['^1.2', [1]],
  ['^0.3.1', [0, 3]],
  ['^0.0.4', [0, 0, 4]],
  ['^0', [0, Number.MAX_SAFE_INTEGER]],
  ['~1.2', [1]],
  ['=2.0.0-rc.1', [2]],
  ['>=1, <3', [2]],
  ['<=3.1.0', [3]],
  ['1.*', [1]],
  ['>=1', null],
  ['*', null],
])('the newest series that %s allows', (req, series) => {
  expect(newestAllowed(req)).toEqual(series);
});

describe.skipIf(lacks('cargo'))('reading Cargo manifests', () => {
  test('every kind of dependency is found by its real name', async () => {
    const { packages, problems, at, commandsAt } = await readingOf('cargo', {
      'Cargo.toml': `\ufeff[workspace]
members = ["crates/*", "examples/listed"]\r
package.version = "2.1.0"
lints.clippy.all = "deny"
[workspace.dependencies]
money = { package = "shop-money", path = "crates/money" }
beside = { path = "../../../beside" }
[patch.crates-io]
listed = { path = "examples/listed" }
shop-money = { path = "crates/money" }
`,
      'Cargo.lock': `[[package]]
name = "tagged"
version = "1.4.0"
source = "git+https://example.invalid/tagged?tag=v1.4.0#abc"
`,
      'rust-toolchain.toml': '[toolchain]\nchannel = "1.2.3"\n',
      '.cargo/config.toml': '[build]\nrustc = "false"\n',
      'crates/money/Cargo.toml': '[package]\nname = "shop-money"\nversion.workspace = true\n',
      'crates/money/src/bin/money/main.rs': '',
      ...crate(
        'crates/api',
        'api',
        `[dependencies]
money.workspace = true
beside.workspace = true
private = { version = "1", registry = "corp" }
tagged = { git = "https://example.invalid/tagged", tag = "v1.4.0" }
listed = "0.3"
[target.'cfg(windows)'.build-dependencies]
codegen = ">=1, <3"
[dev-dependencies]
money.workspace = true
moving = { git = "https://example.invalid/moving" }
`,
      ),
      ...crate('examples/listed', 'listed', '[dev-dependencies]\nshop-money = "1"\n'),
      ...crate('examples/sample', 'sample'),
      ...crate('crates/api/fuzz', 'api-fuzz', 'metadata.cargo-fuzz = true\n[workspace]\n'),
      ...crate('xtask', 'xtask', '[dependencies]\napi = { path = "../crates/api" }\n'),
    });
    expect(problems).toEqual([]);
    expect(packages.map(({ name, root }) => `${name} in ${root}`).sort()).toEqual([
      'api in .',
      'api-fuzz in crates/api/fuzz',
      'listed in .',
      'null in .',
      'shop-money in .',
      'xtask in xtask',
    ]);
    expect(at('crates/money')).toMatchObject({ version: '2.1.0', series: [2] });
    expect(needsOf(at('crates/api'))).toEqual([
      ['beside', 'folder', null, false],
      ['codegen', 'registry', [2], false],
      ['listed', 'workspace', [0, 3], false],
      ['moving', 'registry', null, true],
      ['private', 'registry', [1], false],
      ['shop-money', 'workspace', null, false],
      ['tagged', 'registry', [1], false],
    ]);
    expect(needsOf(at('examples/listed'))).toEqual([['shop-money', 'registry', [1], true]]);
    expect(commandsAt('.')).toEqual(['cargo clippy --workspace --locked', 'cargo test --workspace --locked']);
    expect(commandsAt('xtask')).toEqual(['cargo check', 'cargo test']);
    expect(commandsAt('crates/api/fuzz')).toEqual([]);
  });

  test('a broken member does not hide the others', async () => {
    const { packages, problems } = await readingOf('cargo', {
      ...crate('.', 'top', '[workspace]\nmembers = ["crates/*"]\n[dependencies]\ntypo.path = "crates/typo"\n'),
      ...crate('crates/good', 'good'),
      ...crate('crates/typo', 'typo', '[dependencies\n'),
      ...crate('crates/wrong', 'wrong', '[dependencies]\nmoney = "one"\n'),
      ...crate('crates/typed', 'typed', 'publish = 3\n'),
      'tests/broken/Cargo.toml': '[',
    });
    expect(packages.map(({ name }) => name).sort()).toEqual(['good', 'top']);
    expect(problems.toSorted((a, b) => a.file.localeCompare(b.file))).toMatchObject([
      { file: 'crates/typed/Cargo.toml' },
      { file: 'crates/typo/Cargo.toml', line: 5 },
      { file: 'crates/wrong/Cargo.toml', message: expect.stringContaining('version') },
    ]);
  });
});
