import { copyDemo, expect, section, signIn, test } from '@/e2e/support/browser';
import { dispute, fakeModels, position, ruling } from '@/e2e/support/models';

test('a lead has a council held on a question, and applies an edge from the history', { tag: '@slow' }, async ({
  page,
  box,
  serve,
}) => {
  await copyDemo(box);
  const models = fakeModels(box, {
    codex: [{ does: { say: position('Queue <img src=x onerror=alert(1)>'), after: 'go' } }],
    gemini: [position('Poll')],
    claude: [ruling('Use a **queue**', { disagreements: [dispute('Ordering', { documented: true })] })],
  });
  const { id } = await box.json(['ask', 'new', 'Queue or poll?']);
  const server = await serve();
  await signIn(page, server, `/questions/${id}`);
  const advice = section(page, 'Advice from models');
  for (const name of ['codex (openai)', 'gemini (google)']) await advice.getByLabel(name).check();
  await advice.getByLabel('Moderator').selectOption('claude');
  await advice.getByRole('button', { name: 'See what would be sent' }).click();
  await expect(advice).toContainText('to anthropic');
  expect(models.called()).toEqual([]);
  await advice.getByRole('button', { name: 'Send it' }).click();
  await expect(advice).toContainText('Running');
  await page.reload();
  box.write({ '../models/go.jsonl': '' });
  await expect(advice).toContainText('Use a queue');
  expect(await box.json(`ask show ${id}`)).toMatchObject({ status: 'open', answer: null });

  await advice.getByRole('link', { name: /^Council/ }).click();
  await expect(section(page, 'Conclusion')).toContainText('multi-model');
  await expect(section(page, 'Answers')).toContainText('<img src=x');
  await expect(section(page, 'Disagreements')).toContainText('gemini: Poll');

  await page.getByRole('link', { name: 'Proposals' }).click();
  await page.getByRole('link', { name: 'Edges and couplings' }).click();
  await expect(page.locator('[data-from=search][data-to=infra]')).toBeAttached();
  await page.getByRole('button', { name: 'Preview the ticked items' }).click();
  await expect(page.getByRole('insertion')).toContainText('infra');
  expect((await box.json('impact search')).impacted).toEqual([]);
  await page.getByRole('button', { name: 'Apply', exact: true }).click();
  await expect(page.getByText('Applied 1 item.')).toBeVisible();
  expect((await box.json('impact search')).impacted).toEqual(['infra']);
});
