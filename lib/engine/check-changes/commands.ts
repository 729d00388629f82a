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
  what: 'checks' | 'idle' | 'lax' | 'exits' | 'interpreters',
  text: string,
): boolean => patterns.commands.some((entry) => entry[what].test(text));

/** The same for two commands that check the same. */
export function essenceOf(patterns: Patterns, command: string): string {
  const rest = patterns.commands.reduce((text, { neutral }) => without(neutral, text), command.replace(/['"]/g, ''));
  return rest.split(/\s+/).filter(Boolean).sort().join(' ');
}
