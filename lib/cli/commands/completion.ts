import { Argument, type Command } from 'commander';
import { asTyped, readTyped } from '@/lib/cli/completion/line';
import { SCRIPTS, SHELLS, type Shell } from '@/lib/cli/completion/scripts';
import type { CreateProgram, Terminal } from '@/lib/cli/terminal';
import { example } from '@/lib/text/format';

const shellArgument = (): Argument => new Argument('<shell>', 'the shell').choices(SHELLS);

export function register(program: Command, terminal: Terminal, createProgram: CreateProgram): void {
  program
    .command('completion')
    .description('print the script that lets a shell complete commands, flags and names')
    .addArgument(shellArgument())
    .addHelpText('after', example('eval "$(deck completion bash)"', 'deck completion fish | source'))
    .action((shell: Shell) => terminal.print(SCRIPTS[shell]));

  program
    .command('__complete', { hidden: true })
    .addArgument(shellArgument())
    .argument('<line>', 'the command line up to the cursor')
    .argument('[replaced]', 'the end of it that bash will replace')
    .action(async (shell: Shell, line: string, replaced = '') => {
      const { candidatesFor } = await import('@/lib/cli/completion/candidates');
      const typed = readTyped(line);
      const command = typed.before.findIndex((word) => !/^\w+=/.test(word));
      const candidates = await candidatesFor(createProgram, typed.before.slice(command + 1), typed.current);
      // bash starts a new word after "=" and ":".
      const kept = typed.current.endsWith(replaced) ? typed.current.length - replaced.length : 0;
      const lines = candidates.flatMap(({ value, description }) => {
        if (shell === 'bash') return asTyped(value.slice(kept), typed);
        if (shell === 'fish') return description ? `${value}\t${description}` : value;
        return `${value.replace(/[\\:]/g, '\\$&')}${description ? `:${description}` : ''}`;
      });
      terminal.print(lines);
    });
}
