import { type Command, Option } from 'commander';
import { join, quote } from 'shlex';
import { selfCommand } from '@/lib/cli/self';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { applyUi, planUi, type UiPlan, WIDTH } from '@/lib/cli/tmux';
import { DeckError } from '@/lib/system/errors';
import { example } from '@/lib/text/format';

interface UiFlags extends JsonFlag {
  width: number;
  popup?: boolean;
  agent: boolean;
  agentCmd: string;
  session?: string;
  detach?: boolean;
  dryRun?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('ui')
    .description('open the console beside your agent, in tmux')
    .option('--width <percent>', `the console's share, ${WIDTH.least} to ${WIDTH.most}`, Number, WIDTH.usual)
    .addOption(new Option('--popup', 'inside tmux: a popup in place of a pane').conflicts(['session', 'detach']))
    .option('--no-agent', 'a new session gets the console alone')
    .option('--agent-cmd <command>', 'what a new session starts beside the console', 'claude')
    .option('--session <name>', "the tmux session (default: deck- and the root's name)")
    .option('--detach', 'make the session, and stay outside it')
    .option('--dry-run', 'print the tmux commands')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck ui', 'deck ui --agent-cmd codex --width 30'))
    .action((flags: UiFlags) => {
      const { env, knowledge } = terminal.context;
      const { width, session, popup = false, detach = false } = flags;
      const agent = flags.agent ? flags.agentCmd : null;
      const plan = planUi(knowledge, { width, session, popup, detach, agent, console: [...selfCommand(), 'console'] });
      if (flags.dryRun) return terminal.report(flags, plan, () => plan.commands.map((args) => join(['tmux', ...args])));
      if (plan.attaches && !process.stdin.isTTY) {
        throw new DeckError('refused', 'There is no terminal here to attach.', 'Add --detach, and attach from one.');
      }
      applyUi(plan, env);
      terminal.report(flags, plan, () => (popup ? [] : render(plan, detach)));
    });
}

function render({ session, reused }: UiPlan, detached: boolean): string[] {
  if (session === null) return ['The console is beside this pane. Start your agent here: both share one deck session.'];
  if (!detached) return [];
  return [
    `The tmux session ${session} ${reused ? 'was running already' : 'has started'}. Enter it with: tmux attach -t ${quote(session)}`,
  ];
}
