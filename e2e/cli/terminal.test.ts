// @module-tag slow

import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { DECK_BIN } from '@/e2e/support/sandbox';
import { shop } from '@/e2e/support/shop';
import { dashboardAddress } from '@/lib/operations/workspace/dashboard';
import { announceServer } from '@/lib/system/server-address';

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** With `deck` on PATH, and a tmux server of its own. */
function desk() {
  const box = shop({
    git: false,
    descriptor: { backlog: [{ type: 'tasks', file: 'board.yaml' }] },
    files: {
      'board.yaml': 'tasks:\n  - { id: "fix $(it)", title: Odd }\n',
      '../bin/deck': `#!/bin/sh\nexec "${process.execPath}" "${DECK_BIN}" "$@"\n`,
    },
  });
  chmodSync(box.path('../bin/deck'), 0o755);
  const socket = box.path(`../tmux/tmux-${process.getuid()}/default`);
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  Object.assign(box.vars, {
    PATH: `${box.path('../bin')}:${box.vars.PATH}`,
    TMUX_TMPDIR: box.path('../tmux'),
    TERM: 'xterm',
    SHELL: '/bin/sh',
  });
  const tmux = (...args) =>
    spawnSync('tmux', ['-S', socket, ...args], { env: box.vars, cwd: box.root, encoding: 'utf8' }).stdout;
  onTestFinished(() => void tmux('kill-server'));
  const pane = (target) => ({
    type: (...keys) => tmux('send-keys', '-t', target, ...keys),
    shows: (text) => expect.poll(() => tmux('capture-pane', '-pJ', '-t', target), { timeout: 30_000 }).toMatch(text),
  });
  return { box, tmux, pane, socket };
}

test('the console runs its own words and every command, and a line has its exit code', async () => {
  const { box } = desk();
  const input = 'set gate_level static workspace\nst\ndeck order schema\nset "open\nq\nrepos\n';
  const piped = await box.deck('console', { input });
  expect(piped).toMatchObject({ code: 2, stderr: expect.stringContaining('A quote is left open') });
  expect(piped.stdout).toMatch(/gate_level +static +workspace.*schema/s);
  expect(piped.stdout).not.toContain('docs');
  expect(await box.deck(['console', '-c', 'x nothing'])).toMatchObject({ code: 1, stdout: '' });
  expect(await sandbox().deck('console')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No deck workspace'),
  });
});

test.skipIf(!has('tmux'))('ui puts a working console beside the agent, in one deck session', async () => {
  const { box, tmux, pane, socket } = desk();
  const ui = ['ui', '--detach', '--width', '70', '--agent-cmd', 'read go; deck toggle get gate_level; cat;'];
  expect((await box.deck([...ui, '--dry-run'])).stdout).toMatch(/^tmux new-session -d -s deck-shop/);
  expect(tmux('list-sessions')).toBe('');
  expect(await box.json(ui)).toMatchObject({ session: 'deck-shop', reused: false });
  expect(await box.json(ui)).toMatchObject({ reused: true });
  expect(tmux('list-panes', '-t', 'deck-shop', '-F', '#{pane_width}')).toBe('23\n56\n');

  const [agent, prompt] = [pane('deck-shop:0.0'), pane('deck-shop:0.1')];
  await prompt.shows(/deck> /);
  prompt.type('set gate_level sta', 'Tab');
  await prompt.shows(/set gate_level static/);
  prompt.type('Enter');
  await prompt.shows(/set gate_level static.*static.*deck> /s);
  agent.type('Enter');
  await agent.shows(/static/);
  prompt.type('watch', 'Enter');
  await prompt.shows(/Ctrl-C stops/);
  prompt.type('C-c');
  await prompt.shows(/Ctrl-C stops.*deck> /s);

  await box.deck('ui', { vars: { TMUX: `${socket},0,0`, TMUX_PANE: '%0' } });
  expect(tmux('list-panes', '-t', 'deck-shop').trim().split('\n')).toHaveLength(3);
  const namesake = await shop({ git: false }).deck(ui, { vars: { TMUX_TMPDIR: box.vars.TMUX_TMPDIR } });
  expect(namesake).toMatchObject({ code: 1, stderr: expect.stringContaining(`belongs to ${box.root}`) });
});

const SHELLS = {
  bash: ['bash --norc', 'eval "$(deck completion bash)"'],
  zsh: ['zsh -f', 'autoload -U compinit; compinit -uD; eval "$(deck completion zsh)"'],
  fish: ['fish --no-config', 'deck completion fish | source'],
};
for (const [shell, [start, load]] of Object.entries(SHELLS)) {
  test.skipIf(!has('tmux') || !has(shell))(
    `${shell} completes at a real prompt, and a task id stays text`,
    async () => {
      const { tmux, pane } = desk();
      tmux('new-session', '-d', '-s', 'shell', '-x', '200', start);
      const { type, shows } = pane('shell');
      type(`${load}; echo loaded | tr a-z A-Z`, 'Enter');
      await shows(/LOADED/);
      type('deck toggle unset x --at repo:or', 'Tab');
      await shows(/--at repo:orders/);
      type('C-u', 'deck board show fi', 'Tab');
      await shows(/show fix\\ \\\$\\\(it\\\)/);
    },
  );
}

test("open goes to the team's server, else to this machine's, else says how to get one", async () => {
  const { box } = desk();
  await expect(callIn(box, dashboardAddress)).rejects.toMatchObject({ next: expect.stringContaining('deck serve') });
  await announceServer(box.path('.deck'), 'http://127.0.0.1:4000');
  box.write({ '../bin/browser': '#!/bin/sh\necho "$1" > opened\n' });
  chmodSync(box.path('../bin/browser'), 0o755);
  await box.deck(['open', '#31'], { vars: { BROWSER: 'browser' } });
  await expect.poll(() => box.read('opened')).toBe('http://127.0.0.1:4000/tasks/%2331\n');
  const team = await callIn(box, dashboardAddress, {}, { vars: { DECK_SERVER: 'http://127.0.0.1:4001' } });
  expect(team).toEqual({ url: 'http://127.0.0.1:4001/', server: 'team' });
});
