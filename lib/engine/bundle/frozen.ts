import { DONE } from '@/lib/engine/board/task';
import { plural } from '@/lib/system/words';
import type { Bundle, Freeze } from './schema';

/** A finished task's bundle, as it is kept from now on. The verdict stays what it was, also when that is NOT READY. */
export function frozen(bundle: Bundle, freeze: Omit<Freeze, 'at'>): Bundle {
  const { task, verdict } = bundle;
  const text = verdict.ready ? null : unverifiedEnd(freeze, verdict.blockers.length);
  const caveats = [
    ...(text ? [{ kind: freeze.forced ? 'forced' : 'finished_unready', text, link: { task: task.id } }] : []),
    ...verdict.caveats,
  ];
  const headline = text ?? verdict.headline.replace('the current code', 'the code as it was finished');
  return {
    ...bundle,
    task: freeze.cause === 'done' ? { ...task, status: DONE } : task,
    frozen: { ...freeze, at: new Date().toISOString() },
    verdict: { ...verdict, headline, steps: [], caveats, qualifiers: caveats.map((caveat) => caveat.text) },
  };
}

export function unverifiedEnd({ cause, actor, forced }: Omit<Freeze, 'at'>, blockers: number): string {
  const past = plural(blockers, 'blocker');
  if (forced)
    return `${actor} closed it by force, past ${past}. ${forced.reason ? `Reason: ${forced.reason}` : 'No reason was given.'}`;
  return `${cause === 'merged' ? 'It was merged' : 'It was closed on its board'} while not ready, with ${past}.`;
}
