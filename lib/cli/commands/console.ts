import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { CreateProgram, Terminal } from '@/lib/cli/terminal';

export function register(program: Command, terminal: Terminal, createProgram: CreateProgram): void {
  program
    .command('console')
    .description('a prompt for every command without "deck", with short forms and completion')
    .option('-c, --command <line>', 'run one line, and exit with its code')
    .addHelpText('after', example('deck console', 'deck console -c "set gate_level build"'))
    .action(async ({ command }: { command?: string }) => {
      const { ConsoleSession } = await import('@/lib/cli/console');
      const { env, knowledge } = terminal.context;
      const session = new ConsoleSession(terminal, env.scope, createProgram);
      // Refuses without a workspace.
      if (command === undefined) void knowledge.location;
      const code = await (command === undefined ? session.repl() : session.run(command, 'inherit'));
      process.exitCode = code === 'quit' ? 0 : code;
    });
}
