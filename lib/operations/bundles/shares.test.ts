import path from 'node:path';
import { expect, test } from 'vitest';
import { clonedShop } from '@/e2e/support/cloned-shop';
import { callIn } from '@/e2e/support/fixtures';
import { sql } from '@/e2e/support/http';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { shop } from '@/e2e/support/shop';
import { bundleMarkdown } from '@/lib/engine/bundles/markdown';
import { verdictComment } from '@/lib/engine/bundles/pull-comment';
import { listActivity } from '@/lib/operations/activity/list';
import { openSharedChanges, openSharedPatches } from '@/lib/operations/diffs/share';
import { createShare, listShares, openShare, revokeShare } from './shares';

test('a link opens its bundle while it is alive and its owner may share, and its key is kept nowhere', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  await box.run({ task: 'T-1' });
  const { id, url } = await callIn(box, createShare, { task: 'T-1', note: 'Audit', days: 2 });
  const key = url.replace('/share?key=', '');
  const open = (given = key) => callIn(box, openShare, { key: given }, { role: 'viewer' });
  const standing = async () => [
    (await callIn(box, listShares)).shares[0].status,
    await open().then(
      ({ task }) => task,
      ({ code }) => code,
    ),
  ];

  const opened = await open();
  expect(opened).toMatchObject({ shared_by: 'Ada', bundle: { task: { id: 'T-1' } } });
  expect(JSON.stringify(opened)).not.toMatch(new RegExp(`Audit|${box.root}/`));
  expect(JSON.stringify([sql(box, 'select * from shares'), sql(box, 'select * from audit')])).not.toContain(key);
  for (const wrong of ['', id, sql(box, 'select hash from shares')[0].hash])
    await expect(open(wrong)).rejects.toMatchObject({ code: 'not_found' });

  sql(box, "update users set role = 'viewer'");
  expect(await standing()).toEqual(['suspended', 'not_found']);
  sql(box, "update users set role = 'admin'");
  expect(await standing()).toEqual(['active', 'T-1']);
  sql(box, "update shares set expires_at = '2020-01-01T00:00:00.000Z'");
  expect(await standing()).toEqual(['expired', 'not_found']);
  sql(box, "update shares set expires_at = '2999-01-01T00:00:00.000Z'");

  box.write({ '.deck/workspace.yaml': 'repos: [' });
  expect(await open()).toEqual({
    task: 'T-1',
    shared_by: 'Ada',
    expires_at: expect.any(String),
    bundle: null,
    diff: false,
  });

  await expect(callIn(box, revokeShare, { id: url })).rejects.toMatchObject({ code: 'invalid_input' });
  await callIn(box, revokeShare, { id });
  expect(await standing()).toEqual(['revoked', 'not_found']);
  const told = JSON.stringify(await callIn(box, listActivity));
  expect(told).toContain('the bundle of T-1 by a link, for “Audit”');
  expect(told).toContain(`the share link ${id} to the bundle of T-1`);
});

test('a mistyped task and too long a life are refused', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  await expect(callIn(box, createShare, { task: 'T-9' })).rejects.toMatchObject({ code: 'not_found' });
  await expect(callIn(box, createShare, { task: 'T-9', days: 91 })).rejects.toThrow('from 1 to 90');
});

test('a link tells no folder of the server, in a command or of a worktree', async () => {
  const box = clonedShop({ checkouts: ['.'], files: { 'lib/a': '', 'api/a': '', 'docs/a': '' } });
  const tree = box.worktree('.', { files: { 'lib/a': 'changed' } });
  await box.run();
  // The step that resolves a conflict names the checkout.
  box.theyPush('.', { 'lib/a': 'theirs' });
  const { url } = await callIn(box, createShare, { task: 'T-1' });
  const open = async () => JSON.stringify(await callIn(box, openShare, { key: url.replace('/share?key=', '') }));
  const tellsNoFolder = async () => {
    expect(await open()).toContain('git -C ');
    expect(await open()).not.toContain(path.dirname(box.root));
  };
  await tellsNoFolder();
  box.git('.', 'worktree', 'remove', tree);
  await tellsNoFolder();
});

test('what a failing gate prints of its .env reaches no log, and its output leaves the team only by choice', async () => {
  const secrets = { DB_PASSWORD: 'plain-old-words', STRIPE: `sk_${'live'}_${'a1B2'.repeat(7)}`, DB: 'hunter-2-x' };
  const hook = 'https://chat.example/in/abc123';
  const box = shop({
    repos: { web: { path: 'web' } },
    gates: [
      {
        id: 'unit',
        per_repo: '. config/.env; echo "said $DB_PASSWORD $STRIPE $DATABASE_URL $SLACK_WEBHOOK_URL"; exit 1',
        measures: [{ id: 'size', pattern: '(sa\\w+)' }],
      },
    ],
    files: {
      'web/.gitignore': '.env\n',
      'web/.env': 'POSTGRES_PASSWORD=postgres\n',
      'web/config/.env': `export DB_PASSWORD="${secrets.DB_PASSWORD}"\nSTRIPE=${secrets.STRIPE}\nDATABASE_URL=postgres://shop:${secrets.DB}@db/shop\n`,
    },
  });
  box.change('web');
  await box.run({}, { vars: { SLACK_WEBHOOK_URL: hook } });
  const printed = 'said *** *** postgres://shop:***@db/shop ***';
  expect(box.read('.deck/gates/logs/T-1/unit-web.log')).toBe(`${printed}\n`);

  const shared = async (output) => {
    const { url } = await callIn(box, createShare, { task: 'T-1', output });
    return JSON.stringify(await callIn(box, openShare, { key: url.replace('/share?key=', '') }));
  };
  const output = /said \*|said\W+is not a number/;
  expect(await shared(undefined)).not.toMatch(output);
  expect(await shared(true)).toContain(printed);
  expect(bundleMarkdown(await box.bundle())).not.toMatch(output);
});

test('Markdown and a comment tell no folder of any machine, and no secret that an older deck stored', async () => {
  const box = clonedShop({ checkouts: ['.'], files: { 'lib/a': '', 'api/a': '', 'docs/a': '' } });
  box.worktree('.', { files: { 'lib/a': 'changed' } });
  await box.run();
  // The step that resolves a conflict names the checkout.
  box.theyPush('.', { 'lib/a': 'theirs' });
  const bundle = await box.bundle();
  const key = `sk_${'live'}_${'a1B2'.repeat(7)}`;
  bundle.verdict.blockers[0].why += ` See ${box.root}/lib/a, ${box.root}, ${box.home}/x and ${box.root}-other. ${key} git -C '/a b/api' pull`;
  expect(JSON.stringify(bundle.verdict.steps)).toContain(box.dir);
  for (const text of [bundleMarkdown(bundle), verdictComment(bundle, { state: 'failure', description: '' }, null)]) {
    expect(text).toContain('See lib/a, ., x and');
    expect(text).toContain("git -C 'api' pull");
    expect(text.replace(/ and \S+-other/g, '')).not.toMatch(new RegExp(`${box.dir}|${PACKAGE_ROOT}|a1B2`));
  }
});

test('a link opens lines only if its maker chose the diff, and only while it is alive', async () => {
  const box = shop({ repos: { web: { path: 'web' } } });
  box.git('web', 'switch', '-qc', 'T-1-tax');
  box.commit('web', 'T-1 Add tax', { 'tax.js': 'export const TAX = 19;\n' });
  await box.run({ task: 'T-1' });
  const share = async (diff) => {
    const { id, url } = await callIn(box, createShare, { task: 'T-1', diff });
    return { id, key: url.replace('/share?key=', '') };
  };
  const read = ({ key }) => callIn(box, openSharedPatches, { key, files: [{ checkout: 'web', path: 'tax.js' }] });

  const [plain, withDiff] = [await share(undefined), await share(true)];
  await expect(read(plain)).rejects.toMatchObject({ code: 'refused' });
  await expect(callIn(box, openSharedChanges, { key: plain.key })).rejects.toMatchObject({ code: 'refused' });
  expect((await read(withDiff)).patches[0].hunks[0].lines).toMatchObject([{ text: 'export const TAX = 19;' }]);
  await callIn(box, revokeShare, { id: withDiff.id });
  await expect(read(withDiff)).rejects.toMatchObject({ code: 'not_found' });
});
