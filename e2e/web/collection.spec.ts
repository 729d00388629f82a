import { renameSync } from 'node:fs';
import { expect, signIn, test } from '@/e2e/support/browser';
import { send } from '@/e2e/support/http';
import { startTeam, TEAM_FILES, TEAM_LAYER } from '@/e2e/support/team';

const [CHOICES, DESCRIPTOR] = [`${TEAM_LAYER}/choices.yaml`, `${TEAM_LAYER}/workspace.yaml`];

test('the timer brings a push to an open page, and a conflict is shown with a button that ends it', {
  tag: '@slow',
}, async ({ page }) => {
  const team = await startTeam({ files: { [DESCRIPTOR]: `${TEAM_FILES[DESCRIPTOR]}server: { fetch_seconds: 1 }\n` } });
  try {
    await signIn(page, team, '/board');
    team.push({ 'board.yaml': `${TEAM_FILES['board.yaml']}  - { id: T-3, title: Vouchers }\n` });
    await expect(page.getByText('Vouchers')).toBeVisible();

    const token = await team.token('lead');
    renameSync(team.remote, `${team.remote}.away`);
    const body = { value: 'static', at: 'workspace', team: true };
    const saved = await send(team, '/api/v1/toggles/gate_level', { token, method: 'PUT', body });
    expect(saved.headers['deck-edit']).toMatch(/^waiting \w{40}$/);
    team.box.commit('editor', 'Raise the level', { [CHOICES]: TEAM_FILES[CHOICES].replace('build', 'deploy') });
    team.box.git('editor', 'push', '-q', `${team.remote}.away`, 'main');
    renameSync(`${team.remote}.away`, team.remote);

    await expect(page.getByText('has changed the same lines')).toBeVisible();
    expect(await team.box.deck('collection status', team.where)).toMatchObject({ code: 1, stdout: /set-aside/ });
    await page.getByRole('link', { name: 'See the way out' }).click();
    await page.getByRole('button', { name: 'Set aside' }).click();
    await expect(page.getByRole('region', { name: 'On a branch of their own' })).toContainText('deck-edits/');
    await expect(page.getByText('out of step')).toHaveCount(0);
    await expect(page.getByRole('main')).toContainText('Raise the level');
  } finally {
    await team.close();
  }
});

test("the server's own file is offered only to withdraw a choice that is there", { tag: '@soak' }, async ({ page }) => {
  const team = await startTeam();
  try {
    team.box.write({ 'state/toggles.yaml': 'values: { changelog: bump }\n' });
    await signIn(page, team, '/toggles/changelog');
    const file = page.getByRole('combobox', { name: 'File', exact: true });
    await expect(file.getByRole('option')).toHaveText(["The team's choices.yaml"]);
    await page.getByRole('link', { name: 'Withdraw workspace' }).click();
    await expect(file).toHaveValue('machine');
    await page.getByRole('button', { name: 'Save' }).click();
    await expect.poll(() => team.box.read('state/toggles.yaml')).not.toContain('bump');
  } finally {
    await team.close();
  }
});
