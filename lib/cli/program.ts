import { Command } from 'commander';
import { VERSION } from '@/lib/system/package';
import { COMMANDS } from './commands';
import { VariableOption } from './input';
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

/** What an admin runs on a team server's host. */
const HOST_COMMANDS = ['serve', 'sign-in', 'token', 'people', 'backup', 'restore', 'collection', 'doctor', 'activity'];

const FLAGS = [
  { name: 'collection', value: 'dir', variable: 'DECK_COLLECTION', help: "a team server's clone of the collection" },
  {
    name: 'workspace',
    value: 'name',
    variable: 'DECK_WORKSPACE',
    help: 'its workspace, if the collection has several',
  },
  { name: 'state', value: 'dir', variable: 'DECK_STATE', help: 'its state folder; ~/.deck/servers/NAME by default' },
];

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];

/** Gives each of them the flags that name a team server, so that all find the same workspace and state. */
function addHostFlags(program: Command, terminal: Terminal): void {
  for (const command of program.commands.filter((each) => HOST_COMMANDS.includes(each.name())).flatMap(leavesOf)) {
    for (const { name, value, variable, help } of FLAGS)
      command.addOption(new VariableOption(`--${name} <${value}>`, `${help} ($${variable})`));
    command.hook('preAction', () => {
      const given = FLAGS.filter(({ name }) => command.getOptionValue(name) !== undefined);
      const vars = Object.fromEntries(given.map(({ name, variable }) => [variable, command.getOptionValue(name)]));
      if (given.length > 0 && !(vars.DECK_COLLECTION ?? process.env.DECK_COLLECTION)) {
        command.error(`error: --${given[0]?.name} is about a team server. Name its clone with --collection DIR.`);
      }
      terminal.useVariables(vars);
    });
  }
}
