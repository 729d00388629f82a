import { quote } from 'shlex';
import { digest } from '@/lib/system/names';
import { groupBy, listOf, plural, unique } from '@/lib/system/words';
import type { Finding, ReviewFacts, VerdictFacts } from './findings';
import type { Blocker } from './schema';

/** What stands in the way in the diff: it was not read, it changes the checks, or it adds a secret. */
export function diffBlockers({ task, review, policy }: VerdictFacts): Blocker[] {
  const open = review.check_changes.filter(({ blocks, acknowledged }) => blocks && !acknowledged);
  const secrets = review.secrets.filter(({ blocker }) => blocker !== null);
  const unsearched = review.unsearched.filter(({ repo }) => !policy.allowsSecretsIn(repo));
  return [
    ...review.unscanned.map((report) => unscannedBlocker(task, report)),
    ...[...groupBy(unsearched, ({ repo }) => repo)].map(
      ([repo, files]): Blocker => ({
        ...{ id: `unscanned:${repo}:large`, kind: 'unscanned', link: { repo }, inputs: 'large' },
        why: `In ${repo}, ${listOf(
          files.map(({ file }) => file),
          3,
        )} cannot be searched for secrets, being too large.`,
        fix: 'Keep so large a file out of git, or have a lead waive this.',
      }),
    ),
    ...[...groupBy(open, ({ repo }) => repo)].map(([repo, changes]) => checkChangeBlocker(task, repo, changes)),
    ...[...groupBy(secrets, ({ blocker }) => blocker ?? '')].map(([id, found]) => secretBlocker(task, id, found)),
  ];
}

function unscannedBlocker(task: string, { repo, scan_problem }: ReviewFacts['unscanned'][number]): Blocker {
  const about = { id: `unscanned:${repo}`, kind: 'unscanned', link: { repo }, inputs: 'unscanned' } as const;
  const why = `The diff of ${repo} has not been searched for secrets and for changes to the checks`;
  return {
    ...about,
    why: scan_problem ? `${why}: ${scan_problem.replace(/\.$/, '')}.` : `${why}.`,
    fix: scan_problem
      ? 'Mend that, and look again.'
      : "Look again where the task's checkouts are, with this release of deck.",
    command: `deck bundle --task ${quote(task)}`,
  };
}

/** No waiver covers it, since one would also cover the lines that nobody has seen. */
function checkChangeBlocker(task: string, repo: string, changes: ReviewFacts['check_changes']): Blocker {
  const [first] = changes;
  const rest =
    changes.length > 1 ? ` ${plural(changes.length - 1, 'more change waits', 'more changes wait')} too.` : '';
  return {
    ...{ id: `check_change:${repo}`, kind: 'check_change', link: { repo }, inputs: null },
    why: `The task changes the checks of ${repo}, and nobody has acknowledged that. ${first?.file ? `${first.file}: ` : ''}${first?.summary}${rest}`,
    fix: 'Undo the changes to the checks, or have a person read and acknowledge them.',
    command: `deck acknowledge --task ${quote(task)}`,
  };
}

function secretBlocker(
  task: string,
  id: string,
  found: [ReviewFacts['secrets'][number], ...ReviewFacts['secrets']],
): Blocker {
  const [{ repo, file, commit }] = found;
  const shown = found.filter((each) => each.commit === commit);
  const lines = `${shown.length > 1 ? 'lines' : 'line'} ${listOf(shown.map(({ line }) => String(line)))}`;
  const adds = `adds what looks like ${listOf(unique(shown.map(({ what }) => what)), 2)} to ${file} in ${repo}, on ${lines}.`;
  return {
    ...{ id, kind: 'secret', link: { repo }, inputs: digest(found.map(({ difference }) => difference).join()) },
    why: commit
      ? `The commit ${commit} ${adds} A later one takes it out, but the history keeps it.`
      : `The change ${adds}`,
    fix: `Rewrite the commits without the secret, and replace it if it has been pushed. If it is no secret, a lead can run: deck waive ${quote(id)} --task ${quote(task)} --why REASON`,
  };
}

/** Rounded down, so that a figure below the floor never reads as the floor. */
export const percent = (share: number): string => `${Math.floor(share * 10 + 1e-9) / 10}%`;

/** `open` are the checks that still need a pass. Until they have one, a unit's coverage is not known in full. */
export function coverageBlockers({ review }: VerdictFacts, open: readonly Finding[]): Blocker[] {
  return review.coverage
    .filter(
      ({ repo, least, floor }) => (least ?? 0) < floor && !open.some(({ check }) => (check.repo ?? repo) === repo),
    )
    .map((coverage) => ({
      ...{ id: `coverage:${coverage.repo}`, kind: 'coverage', inputs: String(coverage.floor) },
      ...{ link: { repo: coverage.repo, toggle: 'coverage_min' }, ...describeShortfall(coverage) },
    }));
}

function describeShortfall({
  repo,
  total,
  least,
  floor,
  unknown,
}: ReviewFacts['coverage'][number]): Pick<Blocker, 'why' | 'fix'> {
  if (total === null || least === null)
    return {
      why: `coverage_min is ${floor} for ${repo}, and no check measures its coverage.`,
      fix: `Have a gate of ${repo} write a coverage report, and name that under the gate's "reports". Or set coverage_min to 0 for ${repo}.`,
    };
  if (total < floor)
    return {
      why: `The tests run ${percent(total)} of the lines of ${repo}, and coverage_min is ${floor}.`,
      fix: `Add tests for the lines of ${repo} that none runs.`,
    };
  return {
    why: `No coverage report has ${listOf(unknown, 3)}, so only ${percent(least)} of the lines of ${repo} are known to be run, and coverage_min is ${floor}.`,
    fix: `Add tests that load those files, or have the report of ${repo} include them.`,
  };
}
