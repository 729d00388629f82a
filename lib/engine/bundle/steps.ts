import type { Report } from '@/lib/engine/checkout/report';
import type { Blocker, Step } from './schema';

/** Blockers that are cleared whichever branch is checked out. */
const AWAY_FROM_CHECKOUTS: Blocker['kind'][] = [
  'setup',
  'apart',
  'origin',
  'pending',
  'merged',
  'other_check',
  'awaited',
  'board',
  'criterion',
  'question',
  'veto',
  'approval',
  'mounted',
];

/** The shortest way to READY: what a person must do, in order, then the one run that supplies all results. */
export function stepsOf(blockers: readonly Blocker[], rerun: string, inputs: readonly Report[]): Step[] {
  const needsCheckouts = blockers.some(({ kind }) => !AWAY_FROM_CHECKOUTS.includes(kind));
  const last = blockers.filter(({ kind }) => kind === 'mounted' || kind === 'origin');
  const criteria = blockers.filter(({ kind }) => kind === 'criterion');
  const work = blockers.filter((blocker) => blocker.kind !== 'criterion' && !last.includes(blocker));
  return [
    ...(needsCheckouts ? inputs.flatMap(wayBack) : []),
    ...mendAndRun(work, rerun),
    ...mendAndRun(last, rerun),
    ...criteria.map(accept),
  ];
}

function accept({ id, why, fix, link }: Blocker): Step {
  return {
    title: `Have a person accept: ${why.slice(why.indexOf(': ') + 2)}`,
    detail: null,
    command: fix,
    link,
    blockers: [id],
  };
}

/** Nothing that is done on another branch changes the verdict. */
function wayBack({ repo, branch, head, moved_to }: Report): Step[] {
  if (!moved_to) return [];
  const title = `Check out ${branch ?? head?.slice(0, 7)} in ${repo} again.`;
  return [{ title, detail: `The checkout is now on ${moved_to}.`, command: null, link: { repo }, blockers: [] }];
}

function mendAndRun(blockers: readonly Blocker[], rerun: string): Step[] {
  const ofKind = (...kinds: Blocker['kind'][]): Blocker[] => blockers.filter(({ kind }) => kinds.includes(kind));
  const steps = new Map<string, Step>();
  for (const { id, kind, why, fix, link } of blockers) {
    // Committing the open files is also what gives the task its commit.
    const joined =
      kind === 'no_commit' && !link.repo
        ? [...steps.values()].find((step) => step.blockers.includes('dirty'))
        : undefined;
    if (fix === rerun) continue;
    const key = kind === 'failed' ? id : fix;
    const step = joined ?? steps.get(key) ?? { command: null, ...wording(kind, why, fix), link, blockers: [] };
    step.blockers.push(id);
    if (!joined) steps.set(key, step);
  }
  const byRun = blockers.filter(({ fix }) => fix === rerun);
  const awaited = ofKind('failed', 'blocked', 'stale', 'missing').length;
  if (byRun.length + awaited === 0) return [...steps.values()];
  const title =
    awaited > 0 ? `Run the ${awaited > 1 ? `${awaited} checks` : 'check'} with no current pass.` : 'Run the gates.';
  const detail = ofKind('level')[0]?.why ?? (ofKind('stale')[0] ?? byRun[0])?.why ?? null;
  return [
    ...steps.values(),
    { title, detail, command: rerun, link: ofKind('stale')[0]?.link ?? {}, blockers: byRun.map(({ id }) => id) },
  ];
}

function wording(
  kind: Blocker['kind'],
  why: string,
  fix: string,
): Pick<Step, 'title' | 'detail'> & { command?: string } {
  if (kind === 'mounted')
    return { title: "Take the agent's rule files out of the checkouts.", detail: why, command: fix };
  if (kind === 'approval')
    return { title: 'Have a person read the summary, and approve it.', detail: why, command: fix };
  // The fix alone knows a question only by its id.
  const [, who, command] = (kind === 'question' && fix.match(/^Have (.+) answer it, .*"(deck ask .+)"\.$/)) || [];
  if (command) return { title: `Have ${who} answer: ${why.slice(why.indexOf(': ') + 2)}`, detail: null, command };
  if (kind !== 'failed') return { title: fix, detail: why };
  // The last step has the command.
  return {
    title: `Mend ${why.slice(0, why.indexOf(' failed on')).replace(/^The/, 'the')}.`,
    detail: fix.startsWith('Mend the cause, then') ? why : `${why} ${fix}`,
  };
}
