import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import { drawStatusLine, readHostSession } from '@/lib/cli/statusline/draw';
import type { Terminal } from '@/lib/cli/terminal';

const SETTINGS = { statusLine: { type: 'command', command: 'deck statusline' } };
const DEMO = { context_window: { used_percentage: 42 } };

interface Flags {
  settings?: boolean;
  demo?: boolean;
  color: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('statusline')
    .description("show the workspace and its decisions in Claude Code's status line")
    .option('--settings', "print what to add to Claude Code's settings.json")
    .option('--demo', 'show it without a session')
    .option('--no-color', 'print plain text')
    .addHelpText('after', example('deck statusline --demo'))
    .action(async (flags: Flags) => {
      if (flags.settings) return terminal.print(JSON.stringify(SETTINGS, null, 2));
      terminal.print(await drawStatusLine(terminal.context.env, flags.demo ? DEMO : readHostSession(), flags.color));
    });
}
