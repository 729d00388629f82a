// @module-tag slow
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { collectionFiles, inProcess, shopInCi, toyShopInCi } from '@/e2e/support/ci-shop';
import { inFolder } from '@/e2e/support/cloned-shop';
import { checkOut, runnerFor } from '@/e2e/support/pipeline';
import { blockerIds } from '@/e2e/support/shop';
import { RENAME } from '@/e2e/support/toy-shop';

const long = { timeout: 300_000 };
const COMPATIBLE = { 'main.sh': 'total() { echo 4; }\n' };
const NEEDS_FILES = [
  { id: 'unit', per_repo: 'test -e .env -a -x vendor/bin/tool && mkdir out && echo 97 > out/cover' },
];

test('a first job installs and links, and a cached stage spares the next one its installs', long, async () => {
  const { box, propose, job } = await toyShopInCi();
  const cache = { DECK_STAGE_DIR: box.path('../cache') };
  const installs = () => box.steps().filter((step) => step.startsWith('prepare'));
  propose('lib', COMPATIBLE);
  const first = await job('lib', cache).run();
  expect([first.bundle.verdict.state, first.failures, installs().length]).toEqual(['ready', [], 3]);

  propose('lib', RENAME);
  expect(blockerIds((await job('lib', cache).run()).bundle)).toEqual(['failed:test@web']);
  expect(installs()).toEqual([]);
  expect(readdirSync(cache.DECK_STAGE_DIR)).toEqual([expect.stringMatching(/^root-/)]);
  await expect(job('lib', { DECK_STAGE_DIR: 'cache' }).run()).rejects.toThrow("lies in the job's checkout");
});

test('a repository outside the reach that cannot be fetched is named, and stops nothing', {
  ...long,
  tags: 'soak',
}, async () => {
  const { hub, propose, job } = await toyShopInCi({ edges: { lib: ['api'], api: ['web'], web: [], private: [] } });
  propose('web', { 'notes.txt': '' });
  rmSync(hub.bareOf('acme/private'), { recursive: true });
  const { bundle, warnings } = await job('web').run();
  expect(blockerIds(bundle)).toEqual([]);
  expect(warnings).toMatchObject([{ message: expect.stringMatching(/^Whether private depends on this change/) }]);
});

test('every repository has its tags, also where the job has a shallow checkout with none', {
  ...long,
  tags: 'soak',
}, async () => {
  const { box, propose, job } = await shopInCi({ gates: [{ id: 'unit', per_repo: 'git describe | grep ^v1' }] });
  for (const repo of ['schema', 'orders', 'web']) {
    box.git(repo, 'tag', '-a', '-m', 'One', 'v1');
    box.git(repo, 'push', '-q', 'origin', 'v1');
  }
  const runner = job('schema', propose('schema'));
  expect(runner.git('.', 'tag')).toBe('');
  const { bundle } = await runner.run({ root: '../kept' });
  expect([blockerIds(bundle), bundle.verification.passed]).toEqual([[], 3]);
  expect([runner.exists('../kept/.deck-stage'), runner.exists('../home/.deck/stages')]).toEqual([true, false]);
});

async function oneOfSeveral() {
  const { propose, job } = await shopInCi({ gates: NEEDS_FILES });
  return job('docs', propose('docs', { files: { '.gitignore': '.env\nout/\n' } }));
}

async function monorepo() {
  const { hub, box } = await shopInCi();
  const packs = inFolder('mono/packs', collectionFiles({ repos: { mono: { path: '.' } } }, NEEDS_FILES));
  box.write({ ...packs, 'mono/.gitignore': '.env\nout/\n' });
  box.initRepos('mono');
  box.git('mono', 'switch', '-qc', 'work');
  box.commit('mono', 'Change it', { 'code.txt': '' });
  box.git('mono', 'switch', '-q', 'main');
  hub.publish(box, 'mono');
  const runner = inProcess(runnerFor(hub));
  checkOut(runner, 'acme/mono', 'work');
  return runner;
}

test.each([oneOfSeveral, monorepo])(
  'files go to the stage and back when the job names them (%#)',
  long,
  async (make) => {
    const runner = await make();
    runner.write({ '.env': 'TOKEN=abcdefghijklmnop\n' });
    const without = await runner.deck('ci');
    expect(without).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("without the job's .env. If they need that"),
    });

    runner.write({ 'vendor/bin/tool': '' });
    chmodSync(runner.path('vendor/bin/tool'), 0o755);
    const { code, stdout, stderr } = await runner.deck(
      'ci --carry .env vendor nothing --artifacts out --root ../kept --json',
    );
    expect([code, blockerIds(JSON.parse(stdout).bundle)], stderr).toEqual([0, []]);
    expect(JSON.parse(stdout).bundle.verdict.qualifiers.join()).toContain('.env');
    expect(runner.read('out/cover')).toBe('97\n');
    expect(globSync(['kept/.deck-stage/**/.env', '**/machine.yaml'], { cwd: runner.dir, dot: true })).toEqual([]);
    await expect(runner.run({ carry: ['../home'] })).rejects.toThrow("in the job's checkout");
  },
);
