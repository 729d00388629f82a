import type { Command } from 'commander';
import { type DeckError, formatSource } from '@/lib/system/errors';
import { type BadInput, badInputOf, describeBadInput } from '@/lib/system/parse';
import { plain } from '@/lib/text/format';

/** Keys that a command calls something else. */
const OTHER_NAMES = new Map([
  ['acceptance', ['criterion']],
  ['text', ['answer', 'decision', 'instead']],
  ['reason', ['why']],
]);

/** With the command that ran, a refused input goes by its flag or argument. */
export function describeRefusal(error: DeckError, command?: Command): string {
  const { source, next } = error;
  const input = badInputOf(error);
  const message = input ? describeBadInput(input, (key) => command && nameIn(command, key, input)) : error.message;
  const text = `deck: ${source ? `${formatSource(source)}: ` : ''}${message}\n  ${next}`;
  return text.split('\n').map(plain).join('\n');
}

/** Only the outermost key can be one. A flag that is given once for each item has the singular. */
function nameIn({ options, registeredArguments }: Command, key: string, { path }: BadInput): string | undefined {
  if (key !== path[0]) return undefined;
  const names = [key.replaceAll('_', '-'), key.replace(/s$/, ''), ...(OTHER_NAMES.get(key) ?? [])];
  const argument = registeredArguments.find((each) => names.includes(each.name()));
  return argument?.name().toUpperCase() ?? options.find((each) => names.includes(each.name()))?.long;
}
