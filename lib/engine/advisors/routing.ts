import { valuesNamedIn } from '@/lib/engine/consultations/fold';
import { listOf } from '@/lib/system/words';
import type { Executor } from './executors';

export interface Weighed {
  name: string;
  matched: string[];
  /** Why it cannot be chosen. */
  passed_over: string | null;
}

/** The usable executor with the most keywords in the text; among equals, the one declared first. */
export function route(
  text: string,
  executors: readonly Executor[],
  faultOf: (executor: Executor) => string | null,
): { chosen: string | null; why: string; weighed: Weighed[] } {
  const weighed = executors.map((executor) => ({
    name: executor.name,
    matched: valuesNamedIn(text, executor.keywords),
    passed_over: executor.modes.includes('ask') ? faultOf(executor) : 'it does not allow the mode ask',
  }));
  const [best, next] = weighed.filter((each) => !each.passed_over).sort((a, b) => b.matched.length - a.matched.length);
  if (!best) return { chosen: null, why: 'No executor is usable.', weighed };
  const tie = next?.matched.length === best.matched.length ? `, as many as ${next.name}, and is declared first` : '';
  const why =
    best.matched.length > 0
      ? `It matches ${listOf(best.matched)}${tie}.`
      : 'No keyword of a usable executor matches, and it is the first that is usable.';
  return { chosen: best.name, why, weighed };
}
