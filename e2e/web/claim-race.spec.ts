import { parse, stringify } from 'yaml';
import { expect, signIn, test } from '@/e2e/support/browser';
import { sql } from '@/e2e/support/http';
import { writeBoard } from '@/e2e/support/web-board';

const ROUNDS = process.env.DECK_SOAK ? 50 : 1;
const AGENTS = Array.from({ length: 20 }, (_, at) => `agent-${at + 1}`);
const BOARD = `# Agreed on Monday.
tasks:
  # Everybody wants this one.
  - id: T-1
    repos: [docs] # and nothing else
    estimate: 3d
`;

const claimsBegun = (box) =>
  sql(box, "select 1 from audit where operation = 'board.claim' and phase = 'intent'").length;

test('of twenty processes and two browsers that claim one task, one wins and the rest learn who', {
  tag: '@slow',
}, async ({ browser, box, serve }) => {
  writeBoard(box, BOARD);
  await box.deck('board list');
  const people = await Promise.all(
    ['Bea', 'Carl'].map(async (name) => {
      // A workspace and records of their own: only the board's file is shared.
      const descriptor = { repos: { docs: {} }, backlog: [{ type: 'tasks', file: box.path('board.yaml') }] };
      box.write({ [`../${name}/.deck/workspace.yaml`]: stringify(descriptor) });
      const page = await (await browser.newContext()).newPage();
      // A live refresh would take the button away before it is pressed.
      await page.route('**/api/v1/events*', (route) => route.abort());
      const server = await serve({ cwd: `../${name}`, vars: { DECK_USER: name } });
      await signIn(page, server);
      return { name, page, server };
    }),
  );

  for (let round = 0; round < ROUNDS; round++) {
    box.write({ 'board.yaml': BOARD });
    await Promise.all(people.map(({ page, server }) => page.goto(`${server.url}/board`)));
    const commands = AGENTS.map((name) => box.start(['board', 'claim', 'T-1', '--yes'], { vars: { DECK_USER: name } }));
    // A process needs seconds to start and a click does not, so the clicks wait until one of them is claiming.
    await expect
      .poll(() => claimsBegun(box), { intervals: [10], timeout: 90_000 })
      .toBeGreaterThan(round * AGENTS.length);
    const answers = await Promise.all([
      ...people.map(async ({ name, page }) => {
        await page.getByRole('button', { name: 'Claim T-1' }).click();
        const said = await page
          .getByRole('status')
          .getByText(/holds? T-1/)
          .innerText({ timeout: 90_000 });
        return { name, won: said === 'You hold T-1.', said };
      }),
      ...commands.map(async ({ done }, at) => {
        const { code, stderr } = await done;
        return { name: AGENTS[at], won: code === 0, said: stderr };
      }),
    ]);

    const winners = answers.filter(({ won }) => won).map(({ name }) => name);
    expect(winners).toHaveLength(1);
    for (const { said } of answers.filter(({ won }) => !won)) expect(said).toContain(`${winners[0]} holds T-1.`);
    const text = box.read('board.yaml');
    expect(parse(text).tasks).toMatchObject([{ assignee: winners[0], status: 'in-progress' }]);
    expect(text.replace(/^ +(status|assignee):.*\n/gm, '')).toBe(BOARD);
  }
});
