import type { Command } from 'commander';
import { example } from '@/lib/text/format';

export type Define = (usage: string, description: string, sample: string) => Command;

/** Defines subcommands that take --json and have an example. */
export function subcommandsOf(group: Command): Define {
  return (usage, description, sample) =>
    group
      .command(usage)
      .description(description)
      .option('--json', 'print JSON')
      .addHelpText('after', example(`deck ${group.name()} ${sample}`));
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const commaList = (value: string): string[] =>
  value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** Collects `name=text`. */
export function pair(value: string, earlier: [string, string][] = []): [string, string][] {
  const [name = '', ...text] = value.split('=');
  return [...earlier, [name.trim(), text.join('=').trim()]];
}
