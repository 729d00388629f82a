import path from 'node:path';
import picomatch from 'picomatch';
import type { Document } from '@/lib/engine/packs/documents';
import type { Gate } from '@/lib/engine/packs/gates';
import { listOf } from '@/lib/system/words';
import type { Finding } from './schema';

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
