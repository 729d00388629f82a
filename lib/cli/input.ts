import { type Command, Option } from 'commander';
import type * as z from 'zod';
import type { Operation } from '@/lib/operations/operation';

/** A flag that stands for a variable of the environment, and so is no part of an input. */
export class VariableOption extends Option {}

/** The operation's field for each argument or flag that is named otherwise. */
export type Renames<Field extends string = string> = Readonly<Record<string, Field>>;

/** A command's arguments and flags as an operation's input: `--dry-run` is `dry_run`, and `--no-record` is `record`. */
export function inputOf(command: Command, operation: Operation<z.ZodObject>, renames: Renames = {}): object {
  const args = command.registeredArguments.map((argument, index) => ({
    name: argument.name(),
    value: command.processedArgs[index],
  }));
  const flags = command.options
    .filter((option) => option.long !== '--json' && !(option instanceof VariableOption))
    .map((option) => ({
      name: option.name().replace(/^no-/, ''),
      value: command.getOptionValue(option.attributeName()),
    }));

  const input: Record<string, unknown> = {};
  for (const { name, value } of [...args, ...flags]) {
    const field = renames[name] ?? name.replaceAll('-', '_');
    // The schema would drop it without a word.
    if (!(field in operation.input.shape))
      throw new Error(`The command "${command.name()}" takes "${name}", but ${operation.name} has no "${field}".`);
    if (value !== undefined) input[field] = value;
  }
  return input;
}
