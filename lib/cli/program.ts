import { Command } from 'commander';
import { VERSION } from '@/lib/system/package';
import { COMMANDS } from './commands';
import { addHostFlags } from './host-flags';
import type { Terminal } from './terminal';

/** Loads only the command that the arguments name; help and unknown names need them all. */
export async function createProgram(args: readonly string[], terminal: Terminal): Promise<Command> {
  const program = new Command('deck')
    .description('What a change reaches, what the team decided, and how far the change was verified.')
    .version(`deck ${VERSION}`, '--version')
    .option('--scope <name>', 'narrow default repositories, toggles and packs to a scope')
    .enablePositionalOptions()
    .showSuggestionAfterError()
    .exitOverride()
    .hook('preAction', (root) => terminal.useScope(root.opts<{ scope?: string }>().scope));
  const word = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--scope');
  const named = COMMANDS.filter(({ names }) => word !== undefined && names.includes(word));
  for (const { load } of named.length > 0 ? named : COMMANDS) (await load()).register(program, terminal, createProgram);
  addHostFlags(program, terminal);
  return program;
}
