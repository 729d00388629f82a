import { createProgram } from '@/lib/cli/program';
import { Terminal } from '@/lib/cli/terminal';

/** The real command tree, with every command loaded. */
export const program = await createProgram([], new Terminal());

const below = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== 'help');
export const everyCommand = (from = program) => below(from).flatMap((command) => [command, ...everyCommand(command)]);
export const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
export const flagsOf = (command) => [
  '-h',
  '--help',
  ...command.options.flatMap(({ short, long }) => [short, long].filter(Boolean)),
];

export function helpOf(command) {
  let text = '';
  command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
  return text;
}

/** What a command line names that deck does not have; null when it has it all. */
export function faultIn(line) {
  let command = program;
  const words = line
    .replace(/"[^"]*"|'[^']*'/g, 'TEXT')
    .replace(/[[\]]|\.\.\./g, '')
    .split(/ [|#>&;]|[;)]/)[0]
    .split(/\s+/)
    .slice(1);
  for (let isNaming = true, word = words.shift(); word !== undefined; word = words.shift()) {
    if (/^--?[a-z]/.test(word)) {
      const flag = word.match(/^[\w-]+/)[0];
      const takers = [command, command.parent ?? []].flat();
      if (!takers.flatMap(flagsOf).includes(flag)) return `${pathOf(command)} has no ${flag}`;
      if (
        takers.some(({ options }) => options.some(({ long, required }) => long === flag && required)) &&
        word === flag
      )
        words.shift();
    } else if (isNaming && /^[a-z][a-z-]*$/.test(word)) {
      const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (!inner && command.commands.length > 0 && command.registeredArguments.length === 0)
        return `${pathOf(command)} has no ${word}`;
      [command, isNaming] = [inner ?? command, Boolean(inner)];
    } else isNaming = false;
  }
  return null;
}
