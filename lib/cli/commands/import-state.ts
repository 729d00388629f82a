import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import type { importState } from '@/lib/operations/setup/import-state';
import { formatProblem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { columns, example, paint, plain, section } from '@/lib/text/format';

export function registerImportState(parent: Command, terminal: Terminal): void {
  parent
    .command('state')
    .description("bring the earlier deck's gate records, logs, metric samples and consultations into the records")
    .option('--write', 'import them; without this it previews')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck import state', 'deck import state --write'))
    .action(async (_: unknown, command: Command) => {
      const flags = command.optsWithGlobals<JsonFlag & { write?: boolean }>();
      const { importState } = await import('@/lib/operations/setup/import-state');
      const answer = await terminal.call(importState, { write: flags.write });
      terminal.report(flags, answer, render);
      terminal.failIf(answer.problems.length > 0);
    });
}

function render({ state, server, written, tasks, problems, ...counts }: OutputOf<typeof importState>): string[] {
  const kinds = Object.entries({
    'Gate records': counts.runs,
    Logs: counts.logs,
    'Metric samples': counts.samples,
    Consultations: counts.consultations,
  }).filter(([, count]) => count.new + count.known > 0);
  if (kinds.length + problems.length === 0) return [`The earlier deck left no records in ${state}.`];
  const rows = kinds.map(([name, count]) => [
    name,
    `${count.new} ${written ? 'imported' : 'to import'}`,
    paint('dim', count.known > 0 ? `${count.known} imported before` : ''),
  ]);
  const into = server ? `the team server ${server}` : "this machine's records";
  const outcome = written
    ? `They are now in ${into}. The files are as they were.`
    : `Nothing was written. Add --write to bring them into ${into}.`;
  const history = [
    plain(`  ${listOf(tasks, 20)}`),
    '  Nothing says which code these gates ran on. For a verdict, run "deck gate run --task TASK".',
  ];
  return [
    `The earlier deck's records in ${state}:`,
    ...columns(rows, '  '),
    ...section('History only: no bundle counts these runs', tasks.length > 0 ? history : []),
    ...section(
      'Cannot be read, and left out',
      problems.map((problem) => plain(`  ${formatProblem(problem)}`)),
    ),
    '',
    kinds.some(([, count]) => count.new > 0) ? outcome : 'There is nothing new to import.',
  ];
}
