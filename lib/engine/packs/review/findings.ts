import path from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import type { Document } from '@/lib/engine/packs/documents';
import type { Gate } from '@/lib/engine/packs/gates';
import type { ToggleEntry } from '@/lib/engine/packs/schemas/toggles';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Source } from '@/lib/system/errors';
import { problemSchema } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import type { GateHistory } from './history';

const RUNS_WITHOUT_CATCH = 5;
const SKIPS_WITHOUT_RUN = 3;

export function gateFindings(id: string, { runs, caught, skipped }: GateHistory, source: Source): Finding[] {
  if (runs >= RUNS_WITHOUT_CATCH && caught === 0) {
    const message = `The gate ${id} has caught nothing in ${runs} runs.`;
    const next = 'Break the code on purpose once, to see that it can fail.';
    return [{ kind: 'gate_never_caught', level: 'finding', message, next, source }];
  }
  if (runs > 0 || skipped < SKIPS_WITHOUT_RUN) return [];
  const message = `The gate ${id} was skipped ${skipped} times, and never ran.`;
  const next = '"deck gate list" says why. Change its rung or its "when", or remove it.';
  return [{ kind: 'gate_never_ran', level: 'finding', message, next, source }];
}

/** For a toggle that may become a question. */
export function toggleFindings(toggle: ToggleEntry, sourceOf: (key: string) => Source): Finding[] {
  const { id, askable = true, values, values_from, type } = toggle;
  if (!askable) return [];
  const isOpen = values_from !== undefined || (values === undefined && type !== undefined && type !== 'enum');
  if (!isOpen && new Set(values?.filter((value) => value !== ASK)).size < 2) {
    const message = `The toggle ${id} has fewer than two values, so it offers no choice.`;
    return [
      {
        kind: 'toggle_no_choice',
        level: 'finding',
        message,
        next: 'Add the other answers, or make it a rule.',
        source: sourceOf('values'),
      },
    ];
  }
  if (toggle.default === undefined || toggle.default === ASK) return [];
  const message = `The toggle ${id} is askable, but defaults to ${toggle.default}, so nobody is asked unless a layer sets ask.`;
  const next = 'Write "default: ask", or "askable: false".';
  return [{ kind: 'toggle_never_asked', level: 'finding', message, next, source: sourceOf('default') }];
}

export const findingSchema = problemSchema.extend({
  kind: z.enum([
    'invalid',
    'unread',
    'rule_matches_nothing',
    'rule_repeats_gate',
    'rule_could_be_gate',
    'gate_never_caught',
    'gate_never_ran',
    'toggle_no_choice',
    'toggle_never_asked',
  ]),
  /** A finding is a fact. A hint is a guess from wording. `unchecked` is what the review could not look at. */
  level: z.enum(['error', 'finding', 'hint', 'unchecked']),
});
export type Finding = z.infer<typeof findingSchema>;

export interface TrackedFiles {
  files: string[];
  /** Repositories whose files could not be listed. */
  unknown: string[];
}

/** A rule loads when an agent reads a file under its paths, so one that matches nothing never loads. */
export function unmatchedRule({ path: name, paths, source }: Document, { files, unknown }: TrackedFiles): Finding[] {
  const globs = paths.map((glob) => glob.replace(/^\//, '')).filter(Boolean);
  const matches = picomatch(globs, { dot: true });
  if (files.some((file) => matches(file))) return [];
  const kind = 'rule_matches_nothing';
  if (unknown.length > 0) {
    const message = `The paths of ${name} could not be checked: git lists no files of ${listOf(unknown)} here.`;
    return [{ kind, level: 'unchecked', message, next: 'Review on a machine that has the checkouts.', source }];
  }
  const message = `${name} never loads: no tracked file matches ${listOf(paths)}.`;
  return [{ kind, level: 'finding', message, next: 'Correct its "paths", or remove the rule.', source }];
}

// These say nothing by themselves: what follows them is the program.
const LAUNCHER =
  /^(npm|npx|pnpm|yarn|bun|run|exec|node|python[23]?|uv|bash|sh|zsh|make|go|cargo|git|mvn|gradlew?|dotnet|deck)$/;
const SHELL_WORD = /^(cd|echo|printf|test|true|false|exit|set|if|for|do|done|then|else|fi|cat|grep|\W*)$/;

/** Such as `eslint` or `npm run lint`, for each simple command. */
function programsIn(command: string): string[] {
  return command.split(/[;|&\n]+/).flatMap((piece) => {
    const words = piece.split(/\s+/).filter((word) => word && !/^(!$|-|\w+=)/.test(word));
    const names = words.map((word) => path.basename(word.replace(/["']/g, '')));
    const end = names.findIndex((name) => !LAUNCHER.test(name));
    return end < 0 || SHELL_WORD.test(names[0] ?? '') ? [] : names.slice(0, end + 1).join(' ');
  });
}

const FORBIDS = /\b(no|never|not|don['’]t|avoid|forbidden|banned)\b/i;
// An act that a search of the code would find, followed by what to search for.
const SEARCHABLE = /\b(import|require|include|call|use|using|depend)(s|ed|ing)?\b[^`/]{0,40}(`[^`]+`|\w\/)/i;

/** Guesses from a rule's wording. Naming a path is not enough for either. */
export function ruleHints({ path: name, text, source }: Document, gates: readonly Gate[]): Finding[] {
  const quoted = [...text.matchAll(/```.*\n([^`]*)```|`([^`\n]+)`/g)].flatMap((match) =>
    programsIn(match[1] ?? match[2] ?? ''),
  );
  for (const { id, entry } of gates) {
    const program = programsIn(entry.per_repo ?? entry.once ?? '').find((each) => quoted.includes(each));
    if (!program) continue;
    const message = `${name} quotes "${program}", which the gate ${id} runs.`;
    const next = 'If it only asks for what the gate enforces, remove it.';
    return [{ kind: 'rule_repeats_gate', level: 'hint', message, next, source }];
  }
  const sentence = text.split(/(?<=[.!?])\s+|\n\s*\n/).find((each) => {
    const at = each.search(FORBIDS);
    return at >= 0 && SEARCHABLE.test(each.slice(at));
  });
  if (!sentence) return [];
  const message = `${name} forbids something that a command might check: "${sentence.trim().replace(/\s+/g, ' ').slice(0, 120)}"`;
  const next = 'Consider a gate: an agent can overlook a rule, but not a failure.';
  return [{ kind: 'rule_could_be_gate', level: 'hint', message, next, source }];
}
