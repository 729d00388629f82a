import { startReceiver } from '@/e2e/fakes/receiver';
import { expect, signIn, test } from '@/e2e/support/browser';

test.use({ javaScriptEnabled: false });

test('an admin adds a webhook, sees its secret once, retries a failed test, and removes it', { tag: '@slow' }, async ({
  page,
  box,
  serve,
}) => {
  box.write({ '.deck/workspace.yaml': 'repos:\n  web: { path: web }\n' });
  const receiver = await startReceiver();
  await signIn(page, await serve(), '/settings/notifications');
  const press = (name) => page.getByRole('button', { name }).click();
  const main = page.getByRole('main');

  await page.getByLabel('Name').fill('bot');
  await page.getByLabel('Kind').selectOption('webhook');
  await page.getByLabel('URL').fill(receiver.url);
  await page.getByLabel('An answer').uncheck();
  await press('Add the channel');
  await expect(main).toContainText('whsec_');
  await expect(main).toContainText('A new question · A decision awaiting veto');

  receiver.replies.push({ status: 500 });
  await press('Send a test');
  await expect(main.getByRole('alert')).toContainText('It answered 500.');
  expect(await page.content()).not.toMatch(/whsec_|hidden-part/);
  await press('Retry now');
  await expect(page.getByRole('region', { name: 'Deliveries' })).toContainText('Delivered');

  await page.getByText('Change or remove').click();
  await press('Remove…');
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await expect(main).toContainText('Nobody is told yet');
  receiver.close();
});
