// @module-tag slow
import { describe, expect, test } from 'vitest';
import { Chain, lacks, under } from '../support/compiled';

const manifest = (name, version, more = '') =>
  `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n[lib]\ndoctest = false\n${more}\n`;
const crate = (name, version, more, code) => ({ 'Cargo.toml': manifest(name, version, more), 'src/lib.rs': code });
const expecting = (call, value) => `#[test]\nfn works() { assert_eq!(${call}, ${value}); }\n`;

const MONEY = 'pub fn cents() -> u32 { 100 }\n';
const RENAMED = 'pub fn in_cents() -> u32 { 100 }\n';
const ORDERS = 'pub use money::*;\n';
const money = crate('money', '1.0.0', '', MONEY);
const orders = crate('orders', '1.0.0', '[dependencies]\nmoney = "1"', ORDERS);
const app = (needs, call = 'orders::cents()') => crate('app', '0.1.0', needs, expecting(call, 100));

/** A folder stands in for crates.io. The lockfiles of `locked` are committed. */
function cargoChain(repos, { published = [], locked = [], command = 'cargo test' } = {}) {
  // Most of the crates have no tests.
  const chain = new Chain(repos, command, { reports: [] });
  const { box } = chain;
  box.write({
    '../home/.cargo/config.toml': `[source.crates-io]\nreplace-with = "folder"\n[source.folder]\ndirectory = "${box.dir}/registry"\n`,
  });
  for (const [index, files] of [money, orders, ...published].entries())
    box.write(under(`../registry/${index}`, { ...files, '.cargo-checksum.json': '{"files": {}}' }));
  for (const dir of locked) chain.commitAfter(dir, 'cargo', 'generate-lockfile');
  return chain;
}

describe.skipIf(lacks('cargo'))('Cargo', () => {
  test('a rename upstream breaks a consumer two levels down, until it is adapted and waits for the release', async () => {
    const chain = cargoChain(
      { money, orders, app: app('[dependencies]\norders = "1"') },
      {
        published: [crate('round', '1.0.0', '', 'pub const UNIT: u32 = 100;')],
        locked: ['money', 'orders', 'app'],
        command: 'cargo test --locked',
      },
    );
    const { box } = chain;
    box.git('money', 'worktree', 'add', '-qb', 'T-1', '../money-task');
    chain.change('money-task', { 'src/lib.rs': RENAMED });
    expect(await chain.verify()).toMatchObject({ state: 'not_ready', blockers: ['failed:test@app'] });

    // Now with a major version that no consumer allows, a new dependency, and a target folder that the person shares.
    const code = 'pub fn in_cents() -> u32 { round::UNIT }\n';
    chain.change('money-task', crate('money', '2.0.0', '[dependencies]\nround = "1"', code));
    chain.commitAfter('money-task', 'cargo', 'generate-lockfile');
    const bumped = await chain.verify({ CARGO_TARGET_DIR: box.path('shared-target') });
    expect(bumped.blockers).toEqual(['failed:test@app']);
    expect(bumped.output).toContain('cannot find function `cents`');
    expect(box.exists('shared-target')).toBe(false);

    // They pin versions that are not published, and their lockfiles are out of date.
    chain.change('orders', crate('orders', '2.0.0', '[dependencies]\nmoney = "2"', ORDERS));
    chain.change('app', app('[dependencies]\norders = "2"', 'orders::in_cents()'));
    expect(await chain.verify()).toMatchObject({ state: 'pending', blockers: ['release:app', 'release:orders'] });
  });

  test('every copy is linked, however it is asked for, and an older major is left alone', async () => {
    const member = (version, code) => ({
      'Cargo.toml': `[workspace]\nmembers = ["lib"]\nresolver = "2"\npackage.version = "${version}"\n`,
      'lib/Cargo.toml': '[package]\nname = "money"\nversion.workspace = true\n[features]\nexact = []\n',
      'lib/src/lib.rs': code,
    });
    const consumer = {
      'Cargo.toml': `[workspace]\nmembers = ["app"]\nresolver = "2"
[workspace.dependencies]\ncash = { package = "money", version = "1.0", features = ["exact"] }\n`,
      ...under('app', {
        'Cargo.toml': manifest(
          'app',
          '0.1.0',
          `[target.'cfg(unix)'.dependencies]\ncash.workspace = true\ntax = "1"\nold = { package = "money", version = "0.9" }
[build-dependencies]\ncash.workspace = true`,
        ),
        'build.rs': 'fn main() { assert_eq!(cash::in_cents(), 100); }',
        'src/lib.rs': expecting('cash::in_cents() + tax::in_cents() + old::cents()', 209),
      }),
    };
    const chain = cargoChain(
      {
        money: member('1.0.0', MONEY),
        app: under('rust', consumer),
        legacy: crate('legacy', '0.1.0', '[dependencies]\nmoney = "0.9"', expecting('money::cents()', 9)),
      },
      {
        published: [
          crate('money', '0.9.0', '', 'pub fn cents() -> u32 { 9 }'),
          crate('money', '1.3.0', '[features]\nexact = []', MONEY),
          crate('tax', '1.0.0', '[dependencies]\nmoney = "1.3"', ORDERS),
        ],
        command: 'cargo test --manifest-path "$(ls Cargo.toml rust/Cargo.toml 2>/dev/null)"',
      },
    );
    chain.change('money', member('2.0.0', RENAMED));
    expect(await chain.verify()).toMatchObject({ state: 'ready', blockers: [] });
  });

  test('a git dependency is linked, also by a tag that does not exist yet, and so is a path', {
    tags: 'soak',
  }, async () => {
    const beside = crate('orders', '1.0.0', '[dependencies]\nmoney = { path = "../money" }', ORDERS);
    const chain = cargoChain({ money, orders: beside, app: app('') });
    const { box } = chain;
    const tagged = (tag, call) =>
      app(`[dependencies]\nmoney = { git = "file://${box.path('money')}", tag = "${tag}" }`, call);
    box.git('money', 'tag', 'v1');
    box.commit('app', 'Use money', tagged('v1', 'money::cents()'));
    chain.change('money', { 'src/lib.rs': RENAMED });
    expect((await chain.verify()).blockers).toEqual(['failed:test@app']);
    chain.change('app', tagged('v2', 'money::in_cents()'));
    expect(await chain.verify()).toMatchObject({ state: 'pending', blockers: ['release:app'] });
  });

  test('a renamed crate takes the place of a patch, and no build of it outlives a change that Cargo misses', {
    tags: 'soak',
  }, async () => {
    const patched = '[dependencies]\nmoney = "1"\n[patch.crates-io]\nmoney = { git = "file:///nowhere" }';
    const chain = cargoChain({ money, app: app(patched, 'money::CENTS') });
    chain.change('money', {
      ...crate('coins', '1.0.0', '', 'pub const CENTS: u32 = include!(concat!(env!("OUT_DIR"), "/cents"));'),
      'build.rs': `fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        std::fs::copy("cents", std::env::var("OUT_DIR").unwrap() + "/cents").unwrap();
      }`,
      cents: '100',
    });
    expect(await chain.verify()).toMatchObject({ state: 'ready', blockers: [] });
    chain.change('money', { cents: '99' });
    expect((await chain.verify()).blockers).toEqual(['failed:test@app']);
  });

  test('what cannot be installed, linked or proved is blocked', { tags: 'soak' }, async () => {
    const chain = cargoChain({ money, orders });
    const { box } = chain;
    chain.change('money', crate('money', '1.1.0', '[dependencies]\nunpublished = "1"', MONEY));
    const without = await chain.verify({ PATH: chain.pathWithout('cargo') });
    expect(without.blockers).toEqual(expect.arrayContaining(['blocked:test@money', 'blocked:test@orders']));
    expect(without.output).toContain('cargo is not installed');

    const missing = await chain.verify();
    expect(missing.blockers).toEqual(['blocked:test@money', 'blocked:test@orders', 'nothing_passed']);
    expect(missing.output).toMatch(/could not be prepared.*no matching package named `unpublished`/);
    expect(missing.output).toMatch(/could not be linked to money.*no matching package named `unpublished`/);

    chain.change('money', crate('money', '1.1.0', '', MONEY));
    box.write({
      '../home/.cargo/config.toml': `paths = ["${box.dir}/registry/0"]\n${box.read('../home/.cargo/config.toml')}`,
    });
    const overridden = await chain.verify();
    expect(overridden.blockers).toEqual(['blocked:test@orders']);
    expect(overridden.output).toContain('Cargo takes money 1.0.0 from');
  });
});
