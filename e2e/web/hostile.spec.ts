import { readFileSync } from 'node:fs';
import { marked } from 'marked';
import { quote } from 'shlex';
import { globSync } from 'tinyglobby';
import { stringify } from 'yaml';
import { PAGES } from '@/components/shell/pages';
import { startReceiver } from '@/e2e/fakes/receiver';
import { expect, expectHydrated, signIn, test, watchForFaults } from '@/e2e/support/browser';
import { PACK } from '@/e2e/support/small-shop';

// As markup it makes an element or a link, in a shell the file `ran`, as a path it climbs, and in a cell it computes.
const TEXT = `=1+1 "'></textarea></script><i id=planted> <!channel> [x](javascript:0) $(>ran) \`>ran\` /../../../out`;
const ID = `=$(>ran)/../../../<i id=planted>`;
const PLANTED = '#planted, [href^="javascript:" i]';
const SECRET = 'made-up-5ecret';

function plant(box) {
  const measures = [{ id: 'size', pattern: 'size (\\d+)', title: TEXT, unit: TEXT }];
  const task = { id: ID, repos: ['web'], labels: [TEXT], acceptance: [TEXT], url: 'javascript:0' };
  box.write({
    '.deck/workspace.yaml': stringify({
      packs_root: 'packs',
      repos: { web: { path: 'web', role: TEXT, notes: [TEXT] } },
      backlog: [{ type: 'tasks', file: 'board.yaml' }],
    }),
    '.deck/choices.yaml': stringify({ values: { tracker_writes: 'allow', mine: TEXT }, reasons: { mine: TEXT } }),
    'board.yaml': stringify({ tasks: [{ ...task, title: TEXT, as_a: TEXT, so_that: TEXT, notes: TEXT }] }),
    [`${PACK}/toggles.yaml`]: stringify({
      toggles: [{ id: 'mine', type: 'string', title: TEXT, summary: TEXT, rationale: TEXT }],
    }),
    [`${PACK}/gates.yaml`]: stringify({
      gates: [
        { id: 'size', title: TEXT, measures, per_repo: 'echo size 3 ${repo.notes} "$API_TOKEN"' },
        { id: 'fails', title: TEXT, per_repo: 'echo "error: $API_TOKEN" ${repo.notes}; exit 1' },
      ],
    }),
    [`${PACK}/../rules/mine.md`]: `# ${TEXT}\n\n${TEXT}\n`,
  });
  box.initRepos('web');
  box.git('web', 'remote', 'add', 'origin', `https://ada:${SECRET}@git.invalid/web.git`);
  box.git('web', 'checkout', '-qb', '$(>ran)<i/id=planted>');
  box.commit('web', `${ID} ${TEXT}`, { '<i id=planted> $(>ran)': 'x' });
  box.vars.API_TOKEN = SECRET;
}

test('hostile text stays text everywhere, and a secret is found nowhere', { tag: '@slow' }, async ({
  page,
  box,
  serve,
}) => {
  plant(box);
  const slack = await startReceiver();
  const said = [];
  const deck = async (...args) => {
    const { code, stdout, stderr } = await box.deck(args);
    said.push(stdout, stderr);
    expect(code, stderr).toBeLessThan(2);
    expect(stderr).not.toMatch(/^deck: /m);
    return stdout;
  };
  await deck('notify', 'add', 'team', '--kind', 'slack', '--url', slack.url);
  const server = await serve();
  const task = ['--task', ID];
  await deck('board', 'claim', ID, TEXT, '--why', TEXT);
  await deck('mount', ...task, '--brief', TEXT);
  await deck('gate', 'run', ...task, '--why', TEXT);
  const asking = [TEXT, ...task, '--context', TEXT, '--decision', TEXT, '--owner', TEXT, '--blocking', '--json'];
  const question = JSON.parse(await deck('ask', 'new', ...asking));
  await deck('ask', 'resolve', question.id, TEXT, '--who', TEXT);
  await deck('waive', 'failed:fails@web', ...task, '--why', TEXT);
  const shared = JSON.parse(await deck('share', 'create', ...task, '--note', TEXT, '--json'));

  await test.step('in Markdown, CSV, suggested commands and Slack', async () => {
    await page.setContent(await marked(await deck('bundle', ...task, '--markdown', '--write')));
    await expect(page.locator('body')).toContainText(TEXT);
    await expect(page.locator(PLANTED)).toHaveCount(0);

    const csv = await deck('metrics', 'export', 'size.size');
    expect(csv).toContain(`,"'${ID}",`);
    expect(csv).not.toMatch(/,"?=/);

    await deck('brief', ...task);
    await deck('bundle', ...task);
    const named = said.join('\n').match(/deck (?:[a-z-]+ )+\S*=\$\(>ran\)/g);
    expect(named.filter((command) => !command.endsWith(quote(ID).slice(0, 9)))).toEqual([]);

    await expect.poll(() => slack.requests.map(({ raw }) => raw).join()).toContain('&lt;!channel&gt;');
    expect(slack.requests.map(({ raw }) => raw).join()).not.toMatch(/<!|<i/);
  });

  await test.step('in pages', async () => {
    const faults = [];
    await watchForFaults(page, faults);
    await signIn(page, server);
    const [run] = JSON.parse(await (await page.request.get(`${server.url}/api/v1/runs`)).text()).runs ?? [];
    const id = encodeURIComponent(ID);
    const filled = [
      ...['/', '/board', '/activity', '/repos/web', '/toggles/mine', '/metrics/size.size', '/settings/shares'],
      ...[`/tasks/${id}`, `/bundles/${id}`, `/runs/${run.id}`, `/questions/${question.id}`, shared.url],
    ];
    for (const path of filled) {
      const response = await page.goto(new URL(path, server.url).href);
      said.push(await response.text());
      await expectHydrated(page);
      await expect(page.locator('main'), path).toContainText('<i id=planted>');
      await expect(page.locator(PLANTED), path).toHaveCount(0);
    }
    const query = new URLSearchParams({ q: TEXT, task: TEXT, repo: TEXT });
    const rest = [
      ...PAGES.map(({ href }) => href),
      `/graph?${query}`,
      `/runs?${query}`,
      `/tasks/${encodeURIComponent(TEXT)}`,
    ];
    for (const path of rest.filter((each) => !filled.includes(each))) {
      said.push(await (await page.request.get(server.url + path)).text());
      expect(said.at(-1), path).not.toMatch(/<i id=planted|href="javascript:/);
    }
    expect(faults).toEqual([]);
  });

  await test.step('on disk', async () => {
    await server.stop();
    slack.close();
    const files = globSync('**', { cwd: box.dir, dot: true });
    expect(
      files.filter((file) => /(^|\/)(ran|out)\b/.test(file) || !/^(shop\/|home\/\.(gitconfig|cache\/deck))/.test(file)),
    ).toEqual([]);
    expect(files.filter((file) => readFileSync(`${box.dir}/${file}`).includes(SECRET))).toEqual([
      'shop/web/.git/config',
    ]);
    const everything = JSON.stringify([said, server.output, slack.requests]);
    expect([everything.includes('error: ***'), everything.includes(SECRET)]).toEqual([true, false]);
  });
});

test('a script without the nonce of its reply does not run', async ({ page, demo }) => {
  const faults = [];
  await watchForFaults(page, faults);
  const policyOf = async () =>
    (await page.request.get(`${demo.server.url}/sign-in`)).headers()['content-security-policy'];
  expect(await policyOf()).not.toBe(await policyOf());

  await page.route('**/sign-in', async (route) => {
    const response = await route.fetch();
    const slipped = '<script>document.title = "ran"</script><img src="data:," onerror="document.title = \'ran\'">';
    await route.fulfill({ response, body: (await response.text()).replace('</body>', `${slipped}</body>`) });
  });
  await page.goto(`${demo.server.url}/sign-in`);
  await expectHydrated(page);
  await expect
    .poll(() => faults.map((fault) => fault.split(': ')[1]).sort())
    .toEqual(['refused script-src-attr inline', 'refused script-src-elem inline']);
  expect(await page.title()).not.toBe('ran');
});
