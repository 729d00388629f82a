import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { measureCost } from '@/lib/operations/cost/measure';
import type { OutputOf } from '@/lib/operations/operation';
import { listOf, plural } from '@/lib/system/words';
import { renderCost } from '@/lib/text/cost';
import { paint, plain } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('cost')
    .description("total the tokens in Claude Code's transcripts, and estimate dollars")
    .option('--task <id>', 'count while this task was mounted, and record the totals; it overrides the times')
    .option('--since <time>', 'from this time; local unless it has a zone')
    .option('--until <time>', 'up to this time')
    .option('--session <id>', "this session (default: the task's, else the current one, else the newest)")
    .option('--all-sessions', 'the newest 50 sessions')
    .option('--any-project', 'also sessions that began outside this workspace')
    .option('--no-record', "leave the task's records as they are")
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck cost --task SHOP-101'))
    .action(terminal.run(measureCost, render));
}

function render(cost: OutputOf<typeof measureCost>): string[] {
  const { window, sessions, recorded } = cost;
  return [
    `${paint('bold', 'Cost')}: ${plain(window)}`,
    paint('dim', plain(`${plural(sessions.length, 'session')}, with subagents: ${listOf(sessions, 3)}`)),
    '',
    ...renderCost(cost),
    ...(recorded && cost.total.messages > 0 ? ['', `The totals are recorded for ${recorded}.`] : []),
  ];
}
