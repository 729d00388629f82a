import { type Command, Option } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { syncRecords } from '@/lib/operations/team/sync';
import { formatProblem } from '@/lib/system/problems';
import { example, plain } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('sync')
    .description('send the records that wait for the team server')
    .addOption(new Option('--retry', 'send again what the server refused').conflicts('discard'))
    .option('--discard', 'give up what the server refused; this machine keeps its own record')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck sync', 'deck sync --retry'))
    .action(async (flags: JsonFlag & { retry?: boolean; discard?: boolean }) => {
      const refused = flags.retry ? 'retry' : flags.discard ? 'discard' : 'keep';
      const synced = await terminal.call(syncRecords, { refused });
      terminal.report(flags, synced, render);
      terminal.isSettled = true;
      terminal.failIf(synced.waiting.length + synced.refused.length > 0);
    });
}

function render({ server, sent, waiting, problem, refused }: OutputOf<typeof syncRecords>): string[] {
  const lines = [
    ...sent.map((record) => `Sent ${record}.`),
    ...waiting.map(({ record }) => `Still waiting: ${record}.`),
    ...(problem ? [formatProblem(problem)] : []),
    ...refused.map(({ record, refusal }) => `Set aside: ${record}. ${refusal}`),
    ...(refused.length > 0
      ? ['Once the cause is mended, run "deck sync --retry". "deck sync --discard" gives them up.']
      : []),
  ];
  return lines.length > 0 ? lines.map(plain) : [`Nothing waits for ${server}.`];
}
