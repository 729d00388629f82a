import { DONE } from '@/lib/engine/board/task';
import type { Report } from '@/lib/engine/change/report';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { oneLine, plural } from '@/lib/system/words';
import type { Bundle, Freeze } from './schema';

/** A finished task's bundle, as it is kept from now on. The verdict stays what it was, also when that is NOT READY. */
export function frozen(bundle: Bundle, freeze: Omit<Freeze, 'at'>): Bundle {
  const { task, verdict } = bundle;
  const text = verdict.ready ? null : unverifiedEnd(freeze, verdict.blockers.length);
  const caveats = [
    ...(text ? [{ kind: freeze.forced ? 'forced' : 'finished_unready', text, link: { task: task.id } }] : []),
    ...verdict.caveats.filter(({ kind }) => kind !== 'unpushed' || freeze.cause !== 'merged'),
  ];
  const headline =
    text ?? verdict.headline.replace(/the (?:current code|code as last seen)/, 'the code as it was finished');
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

/** A frozen bundle is a statement about the commits that it names, and covers no later one. */
export function withLaterCommits(bundle: Bundle, reports: ReadonlyMap<string, Report>): Bundle {
  const { task, verdict, frozen: freeze } = bundle;
  const fix =
    freeze?.cause === 'merged' && task.status !== DONE
      ? 'Open a pull request for that work, or give it a task of its own.'
      : `Reopen ${task.id}, or give that work a task of its own.`;
  const later = [...reports.values()].flatMap(({ repo, later: [commit, ...more] }): Blocker[] => {
    if (!commit) return [];
    const what = `${commit.short} "${oneLine(commit.subject)}"${more.length > 0 ? ` and ${more.length} more` : ''}`;
    const why = `${task.id} is finished, and its bundle does not cover ${what} in ${repo}.`;
    return [{ id: `later:${repo}`, kind: 'later', why, fix, link: { repo }, inputs: null }];
  });
  const [first] = later;
  if (!first) return bundle;
  const steps = [
    { title: fix, detail: first.why, command: null, link: first.link, blockers: later.map(({ id }) => id) },
  ];
  const blockers = [...later, ...verdict.blockers.filter(({ kind }) => kind !== 'later')];
  return { ...bundle, verdict: { ...verdict, ready: false, state: 'not_ready', headline: first.why, blockers, steps } };
}
