import type { ToggleEntry } from '@/lib/engine/packs/schemas/toggles';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Source } from '@/lib/system/errors';
import type { GateHistory } from './history';
import type { Finding } from './schema';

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
