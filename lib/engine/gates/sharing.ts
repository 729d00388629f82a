import path from 'node:path';
import { commandOf, type Gate, togglesOf } from '@/lib/engine/packs/gates';
import { scriptsNamedBy } from '@/lib/engine/packs/scripts';
import { isFile, readText } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import { withMentioned } from './script-digests';
import type { RenderedCommand } from './variables';

const CALLS_DECK = /(?<![\w.$-])deck(?:\.cjs)?["',]*[ \t]+["']?[a-z$-]/;
/** The session is the task's id, and the others hold its scope and its choices. */
const READS_TASK = /\bDECK_(?!ROOT\b)[A-Z]/;
const COMMENT = /^\s*(?:#|\/\/).*$/gm;

export const withoutComments = (code: string): string => code.replace(COMMENT, '');

const usesTask = (code: string): boolean =>
  [CALLS_DECK, READS_TASK].some((pattern) => pattern.test(withoutComments(code)));

export const usesTarget = (gate: Gate): boolean => togglesOf(gate).includes('target');

/** Whether the definition and the content are all that decides a check, so that one task's result holds for another. */
export const isShareable = (gate: Gate, { portable, hasLocalValue }: RenderedCommand): boolean =>
  gate.entry.reuse !== false && !usesTarget(gate) && !hasLocalValue && !usesTask(`${commandOf(gate)}\n${portable}`);

/** Whether a script that a command names uses the task. Only the machine that runs it has them all. */
export const runsScriptOfTask = (command: string, cwd: string): boolean =>
  scriptsNamedBy(command)
    .map((word) => path.resolve(cwd, word))
    .filter(isFile)
    .flatMap((file) => withMentioned(file))
    .some((file) => usesTask(collectProblem([], () => readText(file)) ?? ''));
