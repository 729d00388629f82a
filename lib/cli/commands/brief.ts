import type { Command } from 'commander';
import { example, TASK_HELP } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { showBrief } from '@/lib/operations/brief/show';
import { renderBrief } from '@/lib/text/brief';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('brief')
    .description('print what an agent needs to begin a task')
    .option('--task <id>', TASK_HELP)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck brief --task SHOP-4'))
    .action(terminal.run(showBrief, renderBrief, { renames: { task: 'id' } }));
}
