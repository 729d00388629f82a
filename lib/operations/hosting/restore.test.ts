import { rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDatabase } from '@/db/open';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { addPerson, changePerson, removePerson } from '@/lib/operations/accounts/people';
import { createToken, revokeToken, tokenActor } from '@/lib/operations/accounts/tokens';
import { createShare, revokeShare } from '@/lib/operations/bundles/shares';
import { addChannel, removeChannel } from '@/lib/operations/notifications/channels';
import { backUp } from './backup';
import { restore as restoreOperation } from './restore';

async function team() {
  const box = shop({ repos: { web: { path: 'web' } } });
  const db = () => openDatabase(box.path('.deck'));
  const call = (operation, input) => callIn(box, operation, input);
  await box.run();
  const secrets = {};
  for (const name of ['bo', 'cy', 'di']) {
    await call(addPerson, { name, email: `${name}@example.com`, role: 'lead' });
    secrets[name] = (await call(createToken, { name, role: 'lead', for: name })).token;
  }
  db().$client.exec(`
    insert into accounts (id, account_id, provider_id, user_id, password, created_at, updated_at)
      select name, id, 'credential', id, 'old', 1, 1 from users where name in ('cy', 'di');
    insert into badge_links values ('T-1', 'key')`);
  const share = await call(createShare, { task: 'T-1' });
  await call(addChannel, { name: 'chat', kind: 'slack', url: 'http://127.0.0.1:9/hook' });
  const roleOf = (secret) => {
    try {
      return tokenActor(db(), secret).role;
    } catch {
      return 'refused';
    }
  };
  const column = (query) => db().$client.prepare(query).pluck().all();
  return {
    ...{ box, db, call, share },
    backUp: async (name) => (await call(backUp, { to: `../${name}.tgz` })).file,
    async restore(from) {
      db().$client.close();
      await call(restoreOperation, { from, replace: true });
    },
    access: () => ({
      tokens: Object.values(secrets).map(roleOf),
      people: column("select name from users where removed_at is null and name != 'Ada'"),
      passwords: column('select password from accounts'),
      shares: column('select id from shares where revoked_at is null'),
      badges: column('select key from badge_links'),
      channels: column('select name from channels where not paused'),
    }),
  };
}

test('access that the replaced records had ended stays ended, through later restores too', async () => {
  const { box, db, call, share, backUp, restore, access } = await team();
  const early = await backUp('early');
  const ci = (await call(createToken, { name: 'ci', role: 'ci' })).token;
  const late = await backUp('late');

  for (const token of ['bo', 'ci']) await call(revokeToken, { token });
  await call(removePerson, { person: 'cy' });
  await call(changePerson, { person: 'di', role: 'viewer' });
  await call(revokeShare, { id: share.id });
  await call(removeChannel, { name: 'chat' });
  db().$client.exec("update accounts set password = 'new', updated_at = 2; delete from badge_links");
  const ended = access();
  expect(ended).toMatchObject({ tokens: ['refused', 'refused', 'viewer'], people: ['bo', 'di'], passwords: ['new'] });

  await restore(early);
  expect(access()).toEqual(ended);
  expect(db().$client.prepare('select count(*) from sign_in_links').pluck().get()).toBe(0);
  await restore(late);
  expect(access()).toEqual(ended);
  expect(() => tokenActor(db(), ci)).toThrow('was revoked');

  db().$client.close();
  for (const name of ['deck.db', 'records-at']) rmSync(box.path(`.deck/${name}`));
  await call(restoreOperation, { from: late, replace: true });
  expect(access()).toEqual(ended);
});

test('records that ended nothing, or that never knew the team, take no access away', async () => {
  const { box, backUp, restore, access } = await team();
  const [before, file] = [access(), await backUp('all')];
  await restore(file);
  expect(access()).toEqual(before);

  const fresh = shop({ repos: { web: { path: 'web' } } });
  await fresh.run();
  openDatabase(fresh.path('.deck')).$client.close();
  await fresh.deck(`restore ${file} --replace`);
  const listed = async (each) => (await each.json('token list')).tokens.map(({ name, status }) => [name, status]);
  expect(await listed(fresh)).toEqual(await listed(box));
});

test('where the replaced database cannot be read, all that a secret opens is ended, and deck says so', async () => {
  const { box, db, backUp, access } = await team();
  const file = await backUp('all');
  db().$client.close();
  truncateSync(box.path('.deck/deck.db'));
  expect((await box.deck(`restore ${file} --replace`)).stderr).toContain('cannot tell whose access');
  expect(access()).toEqual({
    ...{ tokens: ['refused', 'refused', 'refused'], people: ['bo', 'cy', 'di'] },
    ...{ passwords: [], shares: [], badges: [], channels: [] },
  });
});
