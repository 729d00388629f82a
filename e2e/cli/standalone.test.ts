import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { startServer } from '@/e2e/support/server';
import { files } from '@/package.json';

// Inside the checkout, Node finds in its node_modules whatever the build left out.
test("the server runs from the package's files alone, outside the checkout", async () => {
  const box = sandbox({ '.deck/workspace.yaml': 'repos: {}\n' });
  const native = ['better-sqlite3', 'bindings', 'file-uri-to-path'].map((name) => `node_modules/${name}`);
  const filter = (file) => !/better-sqlite3\/(deps|build\/Release\/obj)/.test(file);
  for (const name of ['package.json', ...files.filter((each) => !each.startsWith('!')), ...native])
    cpSync(join(PACKAGE_ROOT, name), box.path(`../deck/${name}`), { recursive: true, filter });
  const server = await startServer(box, { bin: box.path('../deck/bin/deck.cjs') });
  onTestFinished(() => server.stop());
  for (const path of ['/api/v1/health', '/sign-in', '/favicon.ico'])
    expect((await fetch(server.url + path)).status).toBe(200);
});

test('on Windows itself, every command says to use WSL', async () => {
  const box = sandbox({ 'windows.cjs': "Object.defineProperty(process, 'platform', { value: 'win32' });" });
  const result = await box.deck('repos', { vars: { NODE_OPTIONS: `--require ${box.path('windows.cjs')}` } });
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('wsl --install') });
});
