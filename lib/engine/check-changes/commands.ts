import { without } from '@/lib/engine/packs/expression';
import type { Patterns } from '@/lib/engine/packs/patterns';
import { shortened } from './source';

/** The parts of a script of which each must pass. One with `||`, `;` or a pipe stays whole. */
export function commandsIn(script: string): string[] {
  return script
    .replace(/\\\n/g, ' ')
    .split('\n')
    .flatMap((line) =>
      shortened(line)
        .replace(/'[^']*'|"[^"]*"|(?:^|\s)#.*/g, (part) => (/^['"]/.test(part) ? part : ''))
        .split('&&'),
    )
    .map((command) => command.trim())
    .filter(Boolean);
}

export const commandIs = (
  patterns: Patterns,
  what: 'checks' | 'idle' | 'lax' | 'exits' | 'interpreters' | 'parses' | 'products',
  text: string,
): boolean => patterns.commands.some((entry) => entry[what].test(text));

/** The same for two commands that check the same things, however strictly. */
export function essenceOf(patterns: Patterns, command: string): string {
  const expressions = patterns.commands.flatMap(({ strict, neutral }) => [strict, neutral]);
  const rest = without(expressions, command.replace(/['"]/g, ''));
  return rest.split(/\s+/).filter(Boolean).sort().join(' ');
}

/** Of two commands with the same essence. */
export function isAsStrict(patterns: Patterns, before: string, after: string): boolean {
  const strictIn = (command: string): string[] =>
    patterns.commands.flatMap(({ strict }) => strict.all(command).map(({ text }) => text.trim()));
  const kept = new Set(strictIn(after));
  return strictIn(before).every((part) => kept.has(part));
}
