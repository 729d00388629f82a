import type { Command } from 'commander';
import { example, subcommandDefiner } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { linkBadge, unlinkBadge } from '@/lib/operations/bundles/badge';
import { createShare, DEFAULT_SHARE_DAYS, listShares, revokeShare } from '@/lib/operations/bundles/shares';
import type { OutputOf } from '@/lib/operations/operation';
import { columns, headerRow } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  const share = program
    .command('share')
    .description('create, list and revoke links that open one bundle without sign-in')
    .addHelpText('after', example('deck share create --task SHOP-4'));

  share
    .command('create')
    .description('print a new link; deck keeps only its hash, so it is shown this once')
    .requiredOption('--task <id>', 'the task whose bundle it opens')
    .option('--days <days>', 'how long it lasts', Number, DEFAULT_SHARE_DAYS)
    .option('--note <text>', 'whom it is for; only the team sees this')
    .option('--output', 'show the last lines of failed checks too')
    .option('--diff', 'show the changed lines too; without it the link shows no source')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck share create --task SHOP-4 --days 14 --note "Payments audit"'))
    .action(
      async (flags: JsonFlag & { task: string; days: number; note?: string; output?: boolean; diff?: boolean }) => {
        const created = await terminal.call(createShare, flags);
        terminal.report(flags, created, ({ url }) => url);
        if (!URL.canParse(created.url)) terminal.note('No server is running, so put its address before this path.');
      },
    );

  share
    .command('list')
    .description('list the links, without their keys')
    .option('--task <id>', "only this task's")
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck share list --task SHOP-4'))
    .action(terminal.run(listShares, renderShares));

  const define = subcommandDefiner(share);
  define('revoke <id>', 'end a link at once', 'revoke 3fa9c1d2').action(
    terminal.run(revokeShare, ({ task }, { id }) => `The link ${id} to the bundle of ${task} no longer works.`),
  );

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

function renderShares({ shares }: OutputOf<typeof listShares>): string[] {
  if (shares.length === 0) return ['No share links yet. "deck share create --task ID" makes one.'];
  return columns([
    headerRow('ID', 'TASK', 'OWNER', 'STATUS', 'EXPIRES', 'OUTPUT', 'DIFF', 'NOTE'),
    ...shares.map((row) => [
      row.id,
      row.task,
      row.owner,
      row.status,
      row.expires_at.slice(0, 10),
      row.output ? 'shown' : 'hidden',
      row.diff ? 'shown' : 'hidden',
      row.note ?? '',
    ]),
  ]);
}
