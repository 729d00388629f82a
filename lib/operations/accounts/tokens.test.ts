import { expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { sql } from '@/e2e/support/http';
import { signInLink } from './links';
import { createToken, listTokens, revokeToken } from './tokens';

const workspace = () => sandbox({ '.deck/workspace.yaml': '' });

test('secrets are audited as made, and stored nowhere', async () => {
  const box = workspace();
  const created = await callIn(box, createToken, { name: 'pipeline', role: 'ci', days: 2 });
  const link = await callIn(box, signInLink, { address: 'http://127.0.0.1:3000' });
  await expect(callIn(box, revokeToken, { token: created.token })).rejects.toThrow('not its secret');
  await callIn(box, revokeToken, { token: 'pipeline' });

  expect(created).toMatchObject({ owner: 'Ada', role: 'ci', status: 'active' });
  expect(Date.parse(created.expires_at) - Date.parse(created.created_at)).toBe(2 * 86_400_000);
  const done = sql(box, "select operation from audit where phase = 'done'").map(({ operation }) => operation);
  expect(done).toEqual(['token.create', 'account.sign_in_link', 'token.revoke']);
  const tables = ['audit', 'events', 'tokens', 'sign_in_links'];
  const stored = JSON.stringify(tables.map((table) => sql(box, `select * from ${table}`)));
  expect(stored).not.toContain(created.token);
  expect(stored).not.toContain(new URL(link.url).searchParams.get('token'));
});

test('a name that two active tokens share is refused, and an id tells them apart', async () => {
  const box = workspace();
  const old = await callIn(box, createToken, { name: 'pipeline', role: 'ci' });
  await callIn(box, createToken, { name: 'pipeline', role: 'ci' });

  await expect(callIn(box, revokeToken, { token: 'pipeline' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(callIn(box, revokeToken, { token: 'pipelin' })).rejects.toMatchObject({ code: 'not_found' });
  await callIn(box, revokeToken, { token: old.id });
  expect((await callIn(box, listTokens)).tokens.map(({ status }) => status)).toEqual(['revoked', 'active']);
});

test.each([{ name: ' ' }, { name: 'a\nb' }, { role: 'root' }, { days: 0 }, { days: 1.5 }, { days: Number.NaN }])(
  'a token with %j is refused',
  async (fields) => {
    const created = callIn(workspace(), createToken, { name: 'pipeline', role: 'ci', ...fields });
    await expect(created).rejects.toMatchObject({ code: 'invalid_input' });
  },
);

test("only an admin makes a ci token or the owner's link", async () => {
  const box = workspace();
  for (const [operation, input] of [[createToken, { name: 'pipeline', role: 'ci' }], [signInLink]]) {
    await expect(callIn(box, operation, input, { role: 'lead' })).rejects.toMatchObject({ code: 'forbidden' });
  }
});
