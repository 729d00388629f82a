// @module-tag slow
import { expect, onTestFinished, test } from 'vitest';
import { collectionFiles, inProcess } from '@/e2e/support/ci-shop';
import { sandbox } from '@/e2e/support/fixtures';
import { startHub } from '@/e2e/support/hub';
import { npmShop, schemaCode } from '@/e2e/support/npm-shop';
import { pullRequestJob, statusOn, urlOf } from '@/e2e/support/pipeline';

const EDGES = { schema: ['client'], client: ['app'], app: [] };

test("a team's first job installs its npm packages, and the next catches a rename two levels down", {
  timeout: 600_000,
  tags: 'soak',
}, async () => {
  const [hub, box] = [await startHub(), await npmShop(sandbox(), { workspace: false })];
  onTestFinished(() => Promise.all([hub.fake.stop(), box.registry.stop()]));
  const repos = Object.fromEntries(
    Object.entries(EDGES).map(([name, impacts]) => [name, { path: name, url: urlOf(`acme/${name}`), impacts }]),
  );
  box.initRepos('packs');
  box.commit(
    'packs',
    'Declare',
    collectionFiles({ repos, github: hub.github }, [{ id: 'test', per_repo: 'npm test' }]),
  );
  for (const name of [...Object.keys(EDGES), 'packs']) hub.publish(box, name);
  box.git('schema', 'switch', '-qc', 'work');
  const pull = hub.open('acme/schema', { head: 'work' });
  const jobAfter = (files) => {
    box.commit('schema', 'Change it', files);
    box.git('schema', 'push', '-q', 'origin', 'HEAD');
    const vars = { DECK_COLLECTION_URL: urlOf('acme/packs'), PATH: box.vars.PATH };
    const runner = inProcess(
      pullRequestJob(hub, 'acme/schema', pull, { vars, job: 'deck-gates', check: 'deck (gates)' }),
    );
    runner.write({ '../home/.npmrc': box.read('../home/.npmrc') });
    return runner.ci('--wait', '10');
  };

  const first = await jobAfter({ 'index.js': `${schemaCode()['index.js']}exports.tax = 0.2;\n` });
  expect([first.code, statusOn(hub, 'acme/schema', pull).state], first.stdout + first.stderr).toEqual([0, 'success']);
  expect(first.stdout).toContain('linked to @shop/schema');
  expect((await jobAfter(schemaCode({ unit: 'money' }))).code).toBe(1);
  expect(statusOn(hub, 'acme/schema', pull)).toMatchObject({
    state: 'failure',
    description: expect.stringContaining('test in app failed'),
  });
});
