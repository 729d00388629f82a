import { type Command, Option } from 'commander';
import { example, TASK_HELP } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { showDiff } from '@/lib/operations/brief/diff';
import { showCheckLog } from '@/lib/operations/brief/log';
import { showBrief } from '@/lib/operations/brief/show';
import { renderBrief } from '@/lib/text/brief';
import { type Asking, renderDiff, renderLog } from '@/lib/text/diff';

interface BriefFlags extends JsonFlag {
  task?: string;
  diff?: boolean;
  repo?: string;
  path?: string;
  log?: string;
  run?: string;
  from?: string;
}

const asFlags: Asking = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => `--${name} ${value}`)
    .join(' ');

export function register(program: Command, terminal: Terminal): void {
  program
    .command('brief')
    .description("print what an agent needs to begin a task, or the task's diff, or a check's log")
    .option('--task <id>', TASK_HELP)
    .option('--diff', "print the task's diff, with uncommitted work")
    .addOption(new Option('--repo <name>', 'the diff of this repository alone').implies({ diff: true }))
    .addOption(new Option('--path <path>', 'the diff of this file or folder alone').implies({ diff: true }))
    .addOption(new Option('--log <check>', "print a check's log").conflicts(['diff', 'repo', 'path']))
    .option('--run <id>', 'with --log, take it from this run')
    .option('--from <place>', 'go on where the page before ended; 0 is the start of a log')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      example('deck brief --task SHOP-4', 'deck brief --diff --repo orders', 'deck brief --log unit@orders --from 0'),
    )
    .action(async (flags: BriefFlags, command: Command) => {
      const input = { ...flags, id: flags.task };
      if (flags.log !== undefined) {
        const log = await terminal.call(showCheckLog, { ...input, check: flags.log });
        return terminal.report(flags, log, () => renderLog(log, asFlags));
      }
      if (flags.run !== undefined) command.error('error: --run goes with --log');
      if (flags.diff)
        return terminal.report(flags, await terminal.call(showDiff, input), (diff) => renderDiff(diff, asFlags));
      if (flags.from !== undefined) command.error('error: --from goes with --diff or --log');
      terminal.report(flags, await terminal.call(showBrief, input), renderBrief);
    });
}
