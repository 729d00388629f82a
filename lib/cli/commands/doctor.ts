import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { Finding } from '@/lib/engine/doctor/area';
import type { AreaReport } from '@/lib/engine/doctor/check-areas';
import { doctor } from '@/lib/operations/doctor/check';
import { formatSource } from '@/lib/system/errors';
import { paint } from '@/lib/text/format';

const MARKS = {
  ok: paint('green', 'OK'),
  warning: paint('yellow', '!!'),
  problem: paint('red', 'XX'),
  not_tested: paint('dim', '..'),
};

export function register(program: Command, terminal: Terminal): void {
  program
    .command('doctor')
    .description('find what is wrong with the set-up, and say what clears it; changes nothing')
    .option('--net', 'also try SSH to each target')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nMarks: OK, !! warning, XX problem, .. not tested. Only a problem exits 1.')
    .addHelpText('after', example('deck doctor --net'))
    .action(async (flags: JsonFlag & { net?: boolean }) => {
      const answer = await terminal.call(doctor, { net: flags.net });
      terminal.skipsOutbox = true;
      terminal.report(flags, answer, ({ areas, headline }) => [...areas.flatMap(renderArea), '', headline]);
      terminal.failIf(!answer.ok);
    });
}

function renderArea({ status, title, summary, findings }: AreaReport): string[] {
  const head = `${MARKS[status]} ${paint('bold', title.padEnd(13))}`;
  if (status === 'not_tested' && summary === null) return [`${head} not tested. ${findings.at(-1)?.next ?? ''}`];
  return [`${head} ${paint('dim', summary ?? 'could not be read')}`, ...findings.flatMap(renderFinding)];
}

function renderFinding({ level, message, next, source, command }: Finding): string[] {
  const below = [source && paint('dim', formatSource(source)), next, command && paint('cyan', `$ ${command}`)];
  return [`   ${MARKS[level]} ${message}`, ...below.flatMap((line) => (line ? [`      ${line}`] : []))];
}
