import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { linkBadge, unlinkBadge } from '@/lib/operations/bundles/badge';
import { example } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('badge')
    .description("print a link to a task's status badge, which needs no token and opens nothing else")
    .requiredOption('--task <id>', 'the task')
    .option('--revoke', 'end the link')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck badge --task SHOP-4'))
    .action(async (flags: JsonFlag & { task: string; revoke?: boolean }) => {
      if (flags.revoke) {
        const revoked = await terminal.call(unlinkBadge, flags);
        return terminal.report(flags, revoked, ({ task }) => `The link to the badge of ${task} no longer works.`);
      }
      const link = await terminal.call(linkBadge, flags);
      terminal.report(flags, link, ({ url, path }) => url ?? path);
      if (!link.url) terminal.note('No server is running, so put its address before this path.');
    });
}
