import { statSync } from 'node:fs';
import { expect, signIn, test } from '../support/browser';
import { startTeam, TEAM_LAYER } from '../support/team';

const GATES = `gates:
  - { id: unit, from_level: static, per_repo: 'echo "depth \${toggle.test_depth}"' }
`;

test('a terminal logs in through the browser, publishes two revisions, and logs out', { tag: '@slow' }, async ({
  page,
}) => {
  const team = await startTeam({ files: { [`${TEAM_LAYER}/config/gates.yaml`]: GATES } });
  const box = team.laptop();
  try {
    box.initRepos('lib', 'api', 'web');
    await signIn(page, team);
    const login = box.start(['login', team.url]);
    await expect.poll(() => login.output.stderr).toContain('/login?');
    const [, code, link] = login.output.stderr.match(/code (\S+):\s+(\S+)/);
    await page.goto(link);
    await expect(page.getByText(code)).toBeVisible();
    await page.getByRole('button', { name: 'Approve' }).click();
    expect((await login.done).stdout).toContain('with the role agent');
    expect(statSync(`${box.home}/.deck/logins.json`).mode & 0o777).toBe(0o600);
    const [{ token }] = Object.values(JSON.parse(box.read('../home/.deck/logins.json')));

    // A choice that only this laptop has is part of the gate's definition, so the server must know it.
    await box.deck(['toggle', 'set', 'test_depth', 'full', '--at', 'workspace', '--why', 'Money moves here']);
    box.commit('api', 'T-1: Add refunds', { 'refund.txt': 'x' });
    await box.deck('gate run --task T-1');
    const first = await box.json('bundle --task T-1 --publish');
    expect(first.decisions.recorded).toContainEqual(
      expect.objectContaining({ id: 'test_depth', reason: 'Money moves here' }),
    );
    await page.goto(first.revision.url);
    await expect(page.getByText('This revision is still current')).toBeVisible();
    await expect(page.getByRole('region', { name: 'Verdict' })).toContainText('READY3 of 3');

    box.commit('api', 'T-1: Round them', { 'refund.txt': 'y' });
    const second = await box.deck('bundle --task T-1 --publish');
    await expect(page.getByText('Things have changed since this revision')).toBeVisible();
    await page.goto(second.stderr.match(/Published revision 2: (\S+)/)[1]);
    await page.getByRole('link', { name: 'History' }).click();
    const changes = page.getByRole('region', { name: 'What changed since revision 1' });
    await expect(changes.getByRole('listitem').filter({ hasText: 'unit in web' })).toContainText('stale');

    const personal = await box.deck(['login', team.url, '--with-token'], { input: await team.token('lead') });
    expect([personal.code, personal.stderr]).toEqual([1, expect.stringContaining('--personal')]);
    await box.deck('logout');
    expect((await fetch(`${team.url}/api/v1/login`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(
      401,
    );
    expect((await box.deck('login')).stderr).toContain('no team server');
  } finally {
    box.remove();
    await team.close();
  }
});
