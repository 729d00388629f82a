import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { backUp } from '@/lib/operations/hosting/backup';
import { restore } from '@/lib/operations/hosting/restore';
import type { OutputOf } from '@/lib/operations/operation';
import { plural, sizeInWords } from '@/lib/system/words';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('backup <file-or-folder>')
    .description('write the database, logs and keys to one file; the server may be running')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck backup /var/backups/deck --collection /srv/deck/packs'))
    .action(async (to: string, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(backUp, { to }), ({ file, state, files, bytes }) => [
        `Backed up ${plural(files, 'file')} of ${state} to ${file} (${sizeInWords(bytes)}).`,
        "It holds the server's secrets. Keep a copy on another machine.",
      ]);
    });

  program
    .command('restore <file>')
    .description('check a backup and put it in place; the server must be stopped')
    .option('--replace', 'set aside the records that are there')
    .option('--dry-run', 'only check the backup; the server may be running')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck restore deck-shop-20261201T030000Z.tar.gz --collection /srv/deck/packs'))
    .action(async (from: string, flags: JsonFlag & { replace?: boolean; dryRun?: boolean }) => {
      const input = { from, replace: flags.replace, dry_run: flags.dryRun };
      terminal.report(flags, await terminal.call(restore, input), renderRestore);
    });
}

function renderRestore(answer: OutputOf<typeof restore>): string[] {
  const { state, made, files, restored, replaced, access_kept_ended } = answer;
  if (!restored) return [`The backup of ${made} is whole: ${plural(files, 'file')}. Nothing was restored.`];
  return [
    `Restored the backup of ${made} to ${state}: ${plural(files, 'file')}.`,
    ...(replaced ? [`What was there is in ${replaced}. Delete it once you are sure.`] : []),
    access_kept_ended
      ? 'Access that had been ended stays ended, and everybody signs in again. Start "deck serve".'
      : 'People, tokens and links that were removed after that time work again: remove them anew. Then start "deck serve".',
  ];
}
