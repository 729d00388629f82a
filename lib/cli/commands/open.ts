import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { dashboardAddress } from '@/lib/operations/workspace/dashboard';
import type { Variables } from '@/lib/system/environment';

/** A browser that is still running after this long has started. */
const STARTED_MS = 1500;

export function register(program: Command, terminal: Terminal): void {
  program
    .command('open')
    .description("open the dashboard, or a task's page, in the browser")
    .argument('[task]', 'the task to show')
    .option('--print', 'only print the address')
    .option('--json', 'print JSON, and open nothing')
    .addHelpText('after', example('deck open', 'deck open SHOP-4'))
    .action(async (task: string | undefined, flags: JsonFlag & { print?: boolean }) => {
      terminal.skipsOutbox = true;
      const answer = await terminal.call(dashboardAddress, { task });
      terminal.report(flags, answer, ({ url }) => url);
      if (flags.print || flags.json) return;
      if (!(await openBrowser(answer.url, terminal.context.env.vars))) {
        terminal.note('No browser could be started. Open the address yourself, or name a program in $BROWSER.');
      }
    });
}

function openBrowser(url: string, vars: Variables): Promise<boolean> {
  const onDesktop = vars.DISPLAY || vars.WAYLAND_DISPLAY ? 'xdg-open' : null;
  const opener = vars.BROWSER || (process.platform === 'darwin' ? 'open' : onDesktop);
  if (!opener) return Promise.resolve(false);
  const child = spawn(opener, [url], { detached: true, stdio: 'ignore' });
  const ended = new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('exit', (code) => resolve(code === 0));
  });
  return Promise.race([ended, sleep(STARTED_MS, true, { ref: false })]).finally(() => child.unref());
}
