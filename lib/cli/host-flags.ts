import type { Command } from 'commander';
import type { Terminal } from './terminal';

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
export function addHostFlags(program: Command, terminal: Terminal): void {
  for (const command of program.commands.filter((each) => HOST_COMMANDS.includes(each.name())).flatMap(leavesOf)) {
    for (const { name, value, variable, help } of FLAGS)
      command.option(`--${name} <${value}>`, `${help} ($${variable})`);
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
