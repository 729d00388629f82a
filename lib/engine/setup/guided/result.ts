import * as z from 'zod';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { allCheckouts } from '@/lib/engine/change/all-checkouts';
import { taskOfCheckout } from '@/lib/engine/change/current-task';
import { History } from '@/lib/engine/change/history';
import { declaredBaseOf, findTeamBase, readRefs } from '@/lib/engine/change/refs';
import { NO_SESSION, TaskNames } from '@/lib/engine/change/task-names';
import { gitCommand } from '@/lib/engine/change/working-copy';
import type { Knowledge } from '@/lib/engine/knowledge';
import { describeDirtyFiles } from '@/lib/engine/verdict/change-blockers';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { listOf, unique } from '@/lib/system/words';

const text = z.string().nullable();

export const setupResultSchema = z.object({
  /** `verdict`: there is a change, and its bundle speaks. The others are about the bases, with no change in hand. */
  kind: z.enum(['verdict', 'passed', 'failed', 'unverified']),
  headline: z.string(),
  /** What the gates passed on. */
  checked: z.array(z.object({ repo: z.string(), base: text, commit: text, gates: z.array(z.string()) })),
  /** The gates that did not run there, and why. `level` is the one that would run a gate above the required level. */
  left_out: z.array(z.object({ gate: z.string(), reason: text, level: text })),
  failures: z.array(
    z.object({
      gate: z.string(),
      check: z.string(),
      repo: text,
      command: text,
      reason: text,
      run: text,
      tail: text,
      /** Set when the check could not run. */
      blocked: z.object({ next: text }).nullable(),
    }),
  ),
  /** What to do before another run can end better. */
  steps: z.array(z.object({ title: z.string(), detail: text, command: text })),
});
type SetupResult = z.infer<typeof setupResultSchema>;

/** A collection with uncommitted files: the checkout that holds it, and the command that commits them. */
export interface UncommittedCollection {
  top: string | undefined;
  command: string;
}

const COMMIT_COLLECTION = {
  title: 'Commit the collection.',
  detail: 'It lies in one of your repositories, so its open files count as a change.',
};

/** The page has its own words and buttons for these. */
const SHOWN_BY_PAGE = ['no_commit', 'failed', 'blocked', 'missing', 'no_evidence', 'nothing_passed', 'behind'];

/** How the guided set-up ends, by a task's bundle as it is now. `repos` are all that a run on the bases has to cover. */
export function setupResultOf(
  bundle: Bundle,
  repos: readonly string[],
  locator: UnitLocator,
  open: UncommittedCollection | null,
): SetupResult {
  const { task, verdict, verification, change } = bundle;
  const checks = verification.gates.flatMap(({ id, checks }) => checks.map((check) => ({ ...check, gate: id })));
  const failures = checks.flatMap((check): SetupResult['failures'] => {
    if (check.status === 'failed') return [{ ...check, blocked: null }];
    const fix = verdict.blockers.find(({ id }) => id === `blocked:${check.check}`)?.fix;
    return fix ? [{ ...check, blocked: { next: fix.startsWith('deck gate run') ? null : fix } }] : [];
  });
  const unpassed = { checked: [], left_out: [], failures };
  const isDirty = verdict.blockers.some(({ kind }) => kind === 'dirty');
  const isBranch = task.id !== NO_SESSION;
  const hasChange = change.touched.length > 0 || (isBranch && isDirty);
  // Advice to set the open files aside would take the collection with them.
  const isInRepo =
    open && change.reached.some((repo) => change.repos[repo]?.dirty && locator.of(repo).checkout?.top === open.top);
  const steps = isInRepo ? [{ ...COMMIT_COLLECTION, command: open.command }] : stepsOf(bundle, hasChange, locator);
  if (hasChange) return { kind: 'verdict', headline: verdict.headline, ...unpassed, steps };

  const checked = change.reached.map((repo) => ({
    repo,
    base: change.repos[repo]?.base?.name ?? null,
    commit: change.repos[repo]?.base?.commit ?? null,
    gates: checks.filter((check) => check.status === 'passed' && (check.repo ?? repo) === repo).map(({ gate }) => gate),
  }));
  const where = describeBases(checked, locator);
  const isAsOnBase = !isDirty && steps.length === 0;
  if (failures.length > 0) {
    const failed = failures.filter(({ blocked }) => !blocked).length;
    const fail = failed > 1 ? `${failed} checks fail` : 'A check fails';
    const blocked = failures.length > 1 ? `${failures.length} checks` : 'A check';
    const headline = failed > 0 ? `${fail}${isAsOnBase ? ` ${where}` : ''}` : `${blocked} could not run`;
    return { kind: 'failed', headline, ...unpassed, steps };
  }
  const hasPassed =
    verdict.blockers.every(({ kind }) => kind === 'no_commit') &&
    verdict.waivers.length === 0 &&
    verification.required > 0 &&
    verification.passed === verification.required &&
    repos.every((repo) => change.reached.includes(repo));
  if (!hasPassed)
    return { kind: 'unverified', headline: `It is not known yet whether your gates pass ${where}`, ...unpassed, steps };
  const left_out = leftOutOf(verification);
  const headline = `${left_out.length > 0 ? 'The required' : 'Your'} gates pass ${where}`;
  return { kind: 'passed', headline, checked, left_out, failures, steps: [] };
}

function leftOutOf({ gates, ladder, configured_level }: Bundle['verification']): SetupResult['left_out'] {
  return gates
    .filter(({ status, checks }) => status !== 'passed' && checks.length > 0)
    .map(({ id, reason, from_level }) => ({
      gate: id,
      reason,
      level: ladder.indexOf(from_level) > ladder.indexOf(configured_level) ? from_level : null,
    }));
}

function describeBases(checked: SetupResult['checked'], locator: UnitLocator): string {
  const gated = checked.filter(({ gates }) => gates.length > 0);
  const places = (gated.length > 0 ? gated : checked).flatMap(({ repo, base, commit }) => {
    if (!locator.of(repo).present) return [];
    return base ? base.replace(/^(origin|upstream)\//, '') : commit ? 'the pinned commits' : 'the files on disk';
  });
  return `on ${listOf(unique(places)) || 'the base'}`;
}

function stepsOf({ verdict, change }: Bundle, hasChange: boolean, locator: UnitLocator): SetupResult['steps'] {
  const kindOf = (id: string): string => verdict.blockers.find((blocker) => blocker.id === id)?.kind ?? '';
  const steps = verdict.steps.filter(
    ({ command, blockers }) =>
      !command?.startsWith('deck gate run') &&
      !(blockers.length > 0 && blockers.every((id) => SHOWN_BY_PAGE.includes(kindOf(id)))),
  );
  if (hasChange) return steps;
  // With no task, the bundle's advice to name it in a commit would only puzzle.
  return steps.flatMap(({ blockers, title, detail, command }) => {
    if (!blockers.includes('dirty'))
      return [{ title, detail: detail?.replace(/ If that work is part of .*/, '') ?? null, command }];
    const dirty = Object.entries(change.repos).flatMap(([repo, { dirty = 0, dirty_paths = [] }]) =>
      dirty > 0 ? [{ repo, dirty, dirty_paths }] : [],
    );
    // git stashes nothing before the first commit.
    const tops = unique(
      dirty.flatMap(({ repo }) => (change.repos[repo]?.base && locator.of(repo).checkout?.top) || []),
    );
    return [
      {
        title: 'Commit the open files, or set them aside.',
        detail: `A run is about what is on disk, and there are uncommitted files in ${listOf(describeDirtyFiles(dirty), 3)}.`,
        command: tops.map((top) => gitCommand(top, ['stash', 'push', '--include-untracked'])).join(' && ') || null,
      },
    ];
  });
}

export const checkedOutTaskSchema = z.object({
  task: z.string(),
  branches: z.array(z.string()),
  repos: z.array(z.string()),
});
type CheckedOutTask = z.infer<typeof checkedOutTaskSchema>;

/** The tasks whose work is checked out: on a branch, or in unpushed commits of a base that name one. */
export async function checkedOutTasks(knowledge: Knowledge, known: readonly string[]): Promise<CheckedOutTask[]> {
  const { workspace, env } = knowledge;
  const [locator, names] = [new UnitLocator(workspace), new TaskNames(known)];
  const perCheckout = allCheckouts(knowledge).map(async (checkout) => {
    const repos = locator
      .all()
      .filter((location) => location.checkout?.commonDir === checkout.commonDir)
      .map(({ name }) => name);
    if (repos.length === 0) return [];
    const history = new History(checkout, env.vars);
    const unpushed = async (): Promise<string | null | undefined> => {
      const refs = await readRefs(history);
      const [base, tip] = [findTeamBase(refs, declaredBaseOf(workspace, repos)), refs.copies[0]?.head];
      const commits = base && tip && tip !== base.tip ? (await history.ownCommits([tip], base.tip))(tip) : [];
      return commits.map(({ message }) => names.ofMessage(message)).find(Boolean);
    };
    const task = (await taskOfCheckout(knowledge, locator, checkout, names))?.task ?? (await unpushed());
    return task ? [{ task, branch: (await history.branch()) ?? 'a detached head', repos }] : [];
  });
  const found = (await Promise.all(perCheckout)).flat();
  return unique(found.map(({ task }) => task)).map((task) => {
    const own = found.filter((each) => each.task === task);
    return { task, branches: unique(own.map(({ branch }) => branch)), repos: own.flatMap(({ repos }) => repos) };
  });
}
