// @module-tag slow

import { expect, onTestFinished, test } from 'vitest';
import { tasksWithPatches } from '@/db/queries/diffs';
import { tokenOf } from '@/e2e/support/client';
import { CHOICES, expectReady, policyFiles } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { startTeam } from '@/e2e/support/team';
import { importRuns } from '@/lib/operations/bundles/import-runs';
import { removeUnwantedSource } from '@/lib/operations/bundles/record-diffs';
import { THIS_MACHINE } from '@/lib/operations/bundles/refresh';
import { createContext } from '@/lib/operations/context';
import { fetchCollection } from '@/lib/operations/hosting/collection';

const TEST = "test('adds the tax', () => {\n  assert.equal(total(100), 119);\n});\n";

test("a server without checkouts shows the diff, takes a person's word alone, and keeps no source when told so", async () => {
  const policy = { repos: { api: { path: 'api' } } };
  const team = await startTeam({ files: policyFiles(policy) });
  onTestFinished(() => team.close());
  const laptop = team.laptop();
  onTestFinished(() => laptop.remove());
  const [person, agent] = [await tokenOf(team, 'Ana'), await team.token('agent')];
  Object.assign(laptop.vars, { DECK_SERVER: team.url, DECK_TOKEN: agent });
  laptop.write({ 'api/tax.test.js': TEST });
  laptop.initRepos('api');
  laptop.git('api', 'remote', 'add', 'origin', 'git@gitlab.acme.io:shop/api.git');
  laptop.git('api', 'switch', '-q', '-c', 'T-1-tax');
  laptop.git('api', 'rm', '-q', 'tax.test.js');
  laptop.commit('api', 'T-1 Refund', { 'refund.js': 'const firstVersion = 1;\n' });
  await laptop.deck('gate run --task T-1');
  const api = (path, body, token = person) =>
    fetch(`${team.url}/api/v1/bundles/T-1${path}`, {
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  const linesOnServer = async () => (await api('/patches', { files: [{ checkout: 'api', path: 'refund.js' }] })).text();
  expect(await linesOnServer()).toContain('firstVersion');
  expect((await laptop.deck('diff --task T-1')).stdout).toMatch(
    /=== refund.js \(added\)\n@@\n +1 \+const firstVersion/,
  );

  const blocked = await laptop.deck('bundle --task T-1');
  expect(blocked).toMatchObject({ code: 1, stdout: expect.stringContaining("-test('adds the tax'") });
  const changes = (await (await api('')).json()).review.check_changes.map(({ id }) => id);
  expect((await api('/acknowledgements', { changes }, agent)).status).toBe(403);
  expect(await laptop.deck('acknowledge --task T-1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('may not'),
  });
  laptop.vars.DECK_TOKEN = person;
  expect((await laptop.deck('acknowledge --task T-1')).stdout).toContain('You have acknowledged');
  const ready = await laptop.json('bundle --task T-1');
  expectReady(ready);
  expect(ready.review.check_changes[0].acknowledged.actor).toBe('Ana');

  // The laptop's clone of the collection is behind, so it still sends lines.
  team.push({ [CHOICES]: policyFiles({ ...policy, values: { server_diffs: 'off' } })[CHOICES] });
  await callIn(team.box, fetchCollection, {}, team.where);
  expect(await linesOnServer()).not.toContain('firstVersion');
  const server = createContext(team.box.env(team.where), THIS_MACHINE);
  expect(tasksWithPatches(await server.records())).toEqual(['T-1']);
  await removeUnwantedSource(server);
  expect(tasksWithPatches(await server.records())).toEqual([]);
  laptop.commit('api', 'T-1 More', { 'refund.js': 'const secondVersion = 2;\n' });
  expect(JSON.stringify(await laptop.json('bundle --task T-1'))).not.toContain('assert.equal');
  expect((await (await api('/changes')).json()).checkouts).toMatchObject([
    { source: 'off', files: [{ url: expect.stringMatching(/^https:\/\/gitlab.acme.io\/shop\/api\/-\/blob\//) }, {}] },
  ]);
  expect(tasksWithPatches(await server.records())).toEqual([]);
  laptop.git('packs', 'pull', '-q');
  const exported = await laptop.deck('gate export --task T-1');
  expect(exported.stdout).toContain('refund.js');
  expect(exported.stdout).not.toMatch(/secondVersion|assert\.equal/);

  // An export brings the diff to records that have never seen the checkout.
  team.push({ [CHOICES]: policyFiles(policy)[CHOICES] });
  await callIn(team.box, fetchCollection, {}, team.where);
  laptop.git('packs', 'pull', '-q');
  laptop.commit('api', 'T-1 Last', { 'refund.js': 'const thirdVersion = 3;\n' });
  const alone = { vars: { DECK_SERVER: '', DECK_TOKEN: '' } };
  await laptop.deck('gate run --task T-1', alone);
  const sent = JSON.parse((await laptop.deck('gate export --task T-1', alone)).stdout);
  await callIn(team.box, importRuns, { ...sent, runs: sent.runs.slice(-1) }, team.where);
  expect(await linesOnServer()).toContain('thirdVersion');
});
