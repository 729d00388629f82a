import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { addEdge, removeEdge } from '@/lib/operations/graph/edges';
import type { OutputOf } from '@/lib/operations/operation';
import { listOf } from '@/lib/system/words';
import { columns, section } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  const edge = program
    .command('edge')
    .description('add or remove an edge or a coupling in the descriptor')
    .addHelpText('after', example('deck edge add schema orders'));
  const define = (name: string, operation: typeof addEdge): Command =>
    edge
      .command(`${name} <from> <to>`)
      .option('--couple', 'a coupling, in place of an "impacts" edge')
      .option('--dry-run', 'show the change, and write nothing')
      .option('--json', 'print JSON')
      .addHelpText(
        'after',
        example(`deck edge ${name} schema orders --dry-run`, `deck edge ${name} payments infra --couple`),
      )
      .action(terminal.run(operation, render));
  define('add', addEdge)
    .description('declare that a change to one repository reaches another; refuses a cycle')
    .option('--replace', 'take away the coupling or the edge that the pair has');
  define('remove', removeEdge).description('take away an edge, or a coupling from whichever side declares it');
}

function render({ action, from, to, couple, written, diff, reach, replaced }: OutputOf<typeof addEdge>): string[] {
  const what = couple ? `the coupling of ${from} and ${to}` : `the edge ${from} → ${to}`;
  const verb = written ? { add: 'Added', remove: 'Removed' }[action] : `Would ${action}`;
  const rows = reach.map(({ repo, gains, loses }) => [
    repo,
    gains.length > 0 ? `also reaches ${listOf(gains)}` : `no longer reaches ${listOf(loses)}`,
  ]);
  return [
    `${verb} ${what}${replaced.length > 0 ? `, in place of ${listOf(replaced)}` : ''}.`,
    '',
    diff.trimEnd(),
    ...section('Reach', rows.length > 0 ? columns(rows, '  ') : ['  No reach changes.']),
  ];
}
