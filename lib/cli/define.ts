import { type Command, InvalidArgumentError } from 'commander';
import { LIMITS } from '@/lib/system/limits';
import type { JsonFlag } from './terminal';

export type Define = (usage: string, description: string, sample: string) => Command;

/** Defines commands that take --json and have examples. */
export function commandDefiner(
  parent: Command,
): (usage: string, description: string, ...examples: string[]) => Command {
  return (usage, description, ...examples) =>
    parent
      .command(usage)
      .description(description)
      .option('--json', 'print JSON')
      .addHelpText('after', example(...examples));
}

/** The same in a group, whose name each example begins with. */
export function subcommandDefiner(group: Command): Define {
  return (usage, description, sample) => commandDefiner(group)(usage, description, `deck ${group.name()} ${sample}`);
}

export const TASK_HELP = "the task (default: the current branch's, else the session id)";

export const collectRepeated = (value: string, previous: string[] = []): string[] => [...previous, value];

export const commaList = (value: string): string[] =>
  value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** Collects `name=text`. */
export function collectPairs(value: string, previous: [string, string][] = []): [string, string][] {
  const [name = '', ...text] = value.split('=');
  return [...previous, [name.trim(), text.join('=').trim()]];
}

/** The last part of a command's help. */
export const example = (...lines: string[]): string => `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** Collects repository names, which may be separated by commas or spaces. */
export function collectNames(value: string, previous: string[] = []): string[] {
  return [...previous, ...value.split(/[\s,]+/).filter(Boolean)];
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Use a whole number from 1.');
  return Number(text);
}

export interface ModelFlags extends JsonFlag {
  budget?: number;
  showPrompt?: boolean;
  yes?: boolean;
}

export function parseAmount(text: string): number {
  if (!/^(\d+(\.\d*)?|\.\d+)$/.test(text)) throw new InvalidArgumentError('Use a number, such as 1.50.');
  return Number(text);
}

/** The flags of every command that calls a model. */
export const withModelFlags = (command: Command): Command =>
  command
    .option(
      '--budget <dollars>',
      `the cap for each call, where it can be enforced (default: ${LIMITS.advisorDollars.toFixed(2)})`,
      parseAmount,
    )
    .option('--show-prompt', 'print what would be sent, and send nothing')
    .option('--yes', 'confirm the call, where ai_assist is "ask"');

export const modelInputOf = ({ budget, showPrompt, yes }: ModelFlags) => ({ budget, show_prompt: showPrompt, yes });
