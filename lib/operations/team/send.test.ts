import { expect, onTestFinished, test } from 'vitest';
import { json, startServer } from '@/e2e/fakes/server';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { claimTask } from '@/lib/operations/board/claim';
import { publishBundle } from '@/lib/operations/bundles/revisions';

test('a pipeline whose answer was lost sends again only what is safe to repeat', async () => {
  const server = await startServer(() => json({ code: 'not_found', detail: 'The second try arrived.', next: '' }, 404));
  onTestFinished(server.stop);
  const where = { vars: { CI: 'true', DECK_SERVER: server.url, DECK_TOKEN: 'token' } };
  server.fail('reset', { times: 1 });
  await expect(callIn(sandbox(), publishBundle, { task: 'T-1' }, where)).rejects.toThrow('The second try arrived.');
  server.fail('reset', { times: 1 });
  await expect(callIn(sandbox(), claimTask, { id: 'T-1' }, where)).rejects.toThrow('cannot be reached');
});
