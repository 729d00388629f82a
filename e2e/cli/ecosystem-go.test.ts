// @module-tag slow
import { describe, expect, onTestFinished, test } from 'vitest';
import { ChainShop } from '../support/chain-shop';
import { Chain, lacks, under } from '../support/compiled';

const goMod = (name, ...lines) => ({ 'go.mod': `module x.test/${name}\n\ngo 1.21\n\n${lines.join('\n')}\n` });
const requires = (name, version = 'v1.0.0') => `require x.test/${name} ${version}`;

/** Its own import of an internal package has to follow the module's path. */
const money = (method = 'Cents', name = 'money') => ({
  ...goMod(name),
  'internal/unit/unit.go': 'package unit\n\nconst Hundred = 100\n',
  'money.go': `package money\n\nimport "x.test/${name}/internal/unit"\n\ntype Sum struct{}\n
func (Sum) ${method}() int { return unit.Hundred }\n`,
});
const orders = (upstream = 'money', version = 'v1.0.0', ...more) => ({
  ...goMod('orders', requires(upstream, version), ...more),
  'orders.go': `package orders\n\nimport "x.test/${upstream}"\n\nvar Total money.Sum\n`,
});
const app = (method = 'Cents', version = 'v1.0.0') => ({
  ...goMod('app', requires('orders', version)),
  'app.go': `package app\n\nimport "x.test/orders"\n\nvar Due = orders.Total.${method}()\n`,
});
const user = (name, upstream, ...lines) => ({
  ...goMod(name, ...lines),
  'use.go': `package use\n\nimport "x.test/${upstream}"\n\nvar Due = money.Sum{}.Cents()\n`,
});

const round = { ...goMod('round'), 'round.go': 'package round\n' };
const USES_ROUND = { 'round.go': 'package money\n\nimport _ "x.test/round"\n' };

/** A folder stands in for the module proxy. Each of `tidy` gets its go.sum. The modules have no tests. */
function goChain(repos, { tidy = [], command = 'go test ./...' } = {}) {
  const chain = new Chain(repos, command, { reports: [] });
  const { box } = chain;
  box.vars.GOPROXY = `file://${box.dir}/proxy`;
  box.git('..', 'init', '-q', 'published');
  for (const [id, files] of Object.entries({
    'money@v1.0.0': money(),
    'orders@v1.0.0': orders(),
    'round@v1.0.0': round,
  })) {
    const [name, version] = id.split('@');
    const start = `../proxy/x.test/${name}/@v/${version}`;
    box.write({ [`${start}.mod`]: files['go.mod'], [`${start}.info`]: JSON.stringify({ Version: version }) });
    box.commit('../published', id, under(id, files));
    box.git('../published', 'archive', `--prefix=x.test/${id}/`, '-o', box.path(`${start}.zip`), `HEAD:${id}`);
  }
  for (const dir of tidy) chain.commitAfter(dir, 'go', 'mod', 'tidy');
  return chain;
}

describe.skipIf(lacks('go'))('Go', () => {
  test('a rename upstream breaks a consumer two levels down, until it is adapted and waits for the release', async () => {
    const chain = goChain(
      { money: money(), orders: orders(), app: app() },
      { tidy: ['orders', 'app'], command: 'GOWORK=off go test ./...' },
    );
    chain.box.git('money', 'worktree', 'add', '-qb', 'T-1', '../money-task');
    chain.change('money-task', money('InCents'));
    expect(await chain.verify()).toMatchObject({ state: 'not_ready', blockers: ['failed:test@app'] });

    // Now under a new path that no consumer imports, and with a new dependency.
    chain.change('money-task', {
      ...money('InCents', 'money/v2'),
      ...goMod('money/v2', requires('round')),
      ...USES_ROUND,
    });
    chain.commitAfter('money-task', 'go', 'mod', 'tidy');
    const bumped = await chain.verify();
    expect(bumped.blockers).toEqual(['failed:test@app']);
    expect(bumped.output).toContain('has no field or method Cents');

    // They pin versions that are not published, and their go.sum is out of date.
    chain.change('orders', orders('money/v2', 'v2.0.0'));
    chain.change('app', app('InCents', 'v1.1.0'));
    expect(await chain.verify()).toMatchObject({ state: 'pending', blockers: ['release:app', 'release:orders'] });
  });

  test('a link reaches a vendor folder, a go.work, a fork, a path and a nested module', { tags: 'soak' }, async () => {
    const chain = goChain(
      {
        money: money(),
        vendored: user('vendored', 'money', requires('money')),
        work: {
          'go.work': 'go 1.21\n\nuse (\n./a\n./b\n)\n',
          ...under('a', user('a', 'money', requires('money'))),
          ...under('b', { ...goMod('b'), 'b.go': 'package b\n' }),
        },
        forked: user('forked', 'coins', requires('coins'), 'replace x.test/coins v1.0.0 => x.test/money v1.0.0'),
        beside: user('beside', 'money', requires('money'), 'replace x.test/money => ../money'),
        nested: under('sub', user('nested/sub', 'money', requires('money'))),
      },
      {
        tidy: ['vendored', 'work/a', 'nested/sub'],
        command: 'cd "$(ls -d . a sub 2>/dev/null | tail -1)" && go vet ./...',
      },
    );
    chain.commitAfter('vendored', 'go', 'mod', 'vendor');
    const plain = (method) => ({
      'money.go': `package money\n\ntype Sum struct{}\n\nfunc (Sum) ${method}() int { return 1 }\n`,
    });
    // It needs a newer Go and one more module. Only the consumer by path gets that with the merge, and has to follow.
    const needy = `module x.test/money\n\ngo 1.22\n\n${requires('round')}\n`;
    chain.change('money', { ...plain('Cents'), ...USES_ROUND, 'go.mod': needy });
    chain.commitAfter('money', 'go', 'mod', 'tidy');
    chain.box.write({ '../home/go.work': `go 1.22\n\nuse ${chain.box.path('money')}\n` });
    const personal = { GOWORK: chain.box.path('../home/go.work') };
    expect((await chain.verify(personal)).blockers).toEqual(['failed:test@beside']);
    chain.change('money', { ...plain('InCents'), ...goMod('money'), 'round.go': 'package money\n' });
    const consumers = ['beside', 'forked', 'nested', 'vendored', 'work'];
    expect((await chain.verify()).blockers).toEqual(consumers.map((name) => `failed:test@${name}`));
  });

  test('a member of a go.work that imports another without a require line is checked with it', async () => {
    const box = new ChainShop();
    onTestFinished(() => box.remove());
    box.vars.GOPROXY = 'off';
    const work = { 'go.work': 'go 1.21\n\nuse (\n./money\n./app\n)\n' };
    await box.open({ mono: { ...work, ...under('money', money()), ...under('app', user('app', 'money')) } }, 'go vet');
    const verdictAfter = async (files) => {
      box.work('mono', files);
      await box.deck('gate run --task T-1 --keep-going');
      return box.verdict();
    };
    expect(await verdictAfter({ 'money/more.go': 'package money\n' })).toMatchObject({ state: 'ready' });
    expect((await verdictAfter(under('money', money('InCents')))).ids).toEqual(['failed:test@app']);
  });

  test("a go.work of one's own lends a consumer no unreleased code", async () => {
    const chain = goChain({ money: money('InCents'), orders: orders(), app: app() }, { tidy: ['orders', 'app'] });
    chain.box.write({ 'go.work': 'go 1.21\nuse (\n./money\n./orders\n./app\n)\n' });
    chain.change('app', { 'app.go': app('InCents')['app.go'] });
    expect((await chain.verify()).blockers).toContain('failed:test@app');
  });

  test("a gate that asks git for changes does not see a link's", { tags: 'soak' }, async () => {
    const command = 'go test ./... && go mod tidy && git diff --exit-code HEAD';
    const chain = goChain({ money: money(), orders: orders() }, { tidy: ['money', 'orders'], command });
    for (const name of ['one', 'two']) {
      chain.change('money', { [`${name}.go`]: 'package money\n' });
      expect((await chain.verify()).blockers).toEqual([]);
    }
  });

  test('a consumer on an older major is not linked', async () => {
    const legacy = user('legacy', 'money', requires('money'));
    const chain = goChain({ money: money('Cents', 'money/v2'), legacy }, { tidy: ['legacy'] });
    chain.change('money', money('InCents', 'money/v2'));
    const { state, caveats } = await chain.verify();
    expect(state).toBe('ready');
    expect(caveats.map(({ kind }) => kind)).toEqual(['older_version']);
  });

  test('what cannot be installed, linked or proved is blocked', { tags: 'soak' }, async () => {
    const command =
      'if [ -n "${UNLINK:-}" ]; then git show HEAD:go.mod >go.mod; git show HEAD:go.sum >go.sum || rm go.sum; fi; go test ./...';
    const chain = goChain({ money: money(), orders: orders() }, { tidy: ['money', 'orders'], command });
    const needy = { 'round.go': 'package money\n\nimport _ "x.test/unpublished"\n' };
    chain.change('money', { ...goMod('money', requires('unpublished')), ...needy });
    const without = await chain.verify({ PATH: chain.pathWithout('go') });
    expect(without.blockers).toEqual(expect.arrayContaining(['blocked:test@money', 'blocked:test@orders']));
    expect(without.output).toContain('go is not installed');

    const missing = await chain.verify();
    expect(missing.blockers).toEqual(['blocked:test@money', 'blocked:test@orders', 'nothing_passed']);
    expect(missing.output).toMatch(/could not be prepared.*x.test\/unpublished/);
    expect(missing.output).toMatch(/could not be linked to x.test\/money.*x.test\/unpublished/);

    chain.change('money', { ...money('InCents'), 'round.go': 'package money\n' });
    const undone = await chain.verify({ UNLINK: '1' });
    expect(undone.blockers).toEqual(['blocked:test@orders']);
    expect(undone.output).toContain('Go takes x.test/money v1.0.0 from');

    chain.box.git('money', 'rm', '-q', 'money.go', 'round.go');
    chain.change('money', {});
    expect((await chain.verify()).blockers).toEqual(['failed:test@orders']);
  });
});
