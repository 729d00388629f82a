import { RE2JS } from 're2js';
import * as z from 'zod';
import type { Measure } from '@/lib/engine/packs/schemas/gates';
import { DeckError, messageOf, type Source } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import type { KeyPath } from '@/lib/system/yaml-read';

export const measurementSchema = z.object({
  gate: z.string(),
  metric: z.string(),
  /** `<gate>.<metric>`: the name of the series. */
  key: z.string(),
  title: z.string(),
  repo: z.string().nullable(),
  value: z.number().nullable(),
  /** Why there is no value. */
  reason: z.string().nullable(),
  unit: z.string(),
  better: z.enum(['lower', 'higher']).nullable(),
});
export type Measurement = z.infer<typeof measurementSchema>;

// Python's \Z is RE2's \z.
const compile = (pattern: string): RE2JS =>
  RE2JS.compile(pattern.replace(/\\./gs, (pair) => (pair === '\\Z' ? '\\z' : pair)));

export function checkMeasures(measures: readonly Measure[], sourceOf: (keys: KeyPath) => Source): void {
  measures.forEach(({ id, pattern }, index) => {
    if (measures.findIndex((other) => other.id === id) < index) {
      throw new DeckError(
        'invalid_file',
        `The measure "${id}" stands twice in one gate.`,
        'Rename one.',
        sourceOf([index]),
      );
    }
    try {
      compile(pattern);
    } catch (error) {
      const message = `The pattern of the measure "${id}" cannot be used: ${messageOf(error)}.`;
      const next = 'Use RE2 syntax, which has no lookaround and no backreference, and put the number in group 1.';
      throw new DeckError('invalid_file', message, next, sourceOf([index, 'pattern']));
    }
  });
}

/** Reads a gate's numbers from its output. The last match counts. */
export function takeMeasures(
  gate: string,
  repo: string | null,
  measures: readonly Measure[],
  output: { text: string; whole: boolean },
): Measurement[] {
  return measures.map(({ id, pattern, title, unit, better }) => {
    const found = lastMatch(pattern, output.text)?.trim();
    const value = found && /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(found) ? Number(found) : Number.NaN;
    const searched = output.whole
      ? 'the output'
      : `the last ${LIMITS.measuredLogBytes / 1024 / 1024} MiB of the output`;
    const reason =
      found === undefined ? `the pattern matched nothing in ${searched}` : `"${found.slice(0, 40)}" is not a number`;
    const taken = Number.isFinite(value) ? { value, reason: null } : { value: null, reason };
    return {
      gate,
      metric: id,
      key: `${gate}.${id}`,
      title: title ?? id,
      repo,
      ...taken,
      unit: unit ?? '',
      better: better ?? null,
    };
  });
}

function lastMatch(pattern: string, text: string): string | undefined {
  // In Python, `$` also matches before a final line break; in RE2 it does not.
  const matcher = compile(pattern).matcher(pattern.endsWith('$') ? text.replace(/\n$/, '') : text);
  let found: string | undefined;
  while (matcher.find()) found = matcher.group(Math.min(1, matcher.groupCount())) ?? '';
  return found;
}
