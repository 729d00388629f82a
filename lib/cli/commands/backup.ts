import type { Command } from 'commander';
import { commandDefiner, example } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { backUp } from '@/lib/operations/hosting/backup';
import { restore } from '@/lib/operations/hosting/restore';
import type { OutputOf } from '@/lib/operations/operation';
import { plural, sizeInWords } from '@/lib/system/words';

export function register(program: Command, terminal: Terminal): void {
  const define = commandDefiner(program);

  define(
    'backup <file-or-folder>',
    'write the database, logs and keys to one file; the server may be running',
    'deck backup /var/backups/deck --collection /srv/deck/packs',
  ).action(terminal.run(backUp, renderBackup, { renames: { 'file-or-folder': 'to' } }));

  program
    .command('restore <file>')
    .description('check a backup and put it in place; the server must be stopped')
    .option('--replace', 'set aside the records that are there')
    .option('--dry-run', 'only check the backup; the server may be running')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck restore deck-shop-20261201T030000Z.tar.gz --collection /srv/deck/packs'))
    .action(terminal.run(restore, renderRestore, { renames: { file: 'from' } }));
}

function renderBackup({ file, state, files, bytes }: OutputOf<typeof backUp>): string[] {
  return [
    `Backed up ${plural(files, 'file')} of ${state} to ${file} (${sizeInWords(bytes)}).`,
    "It holds the server's secrets. Keep a copy on another machine.",
  ];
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
