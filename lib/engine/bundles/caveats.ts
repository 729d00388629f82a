import { isReadable, type Report } from '@/lib/engine/change/report';
import { runStatus } from '@/lib/engine/runs/run-view';
import { describeDirtyFiles } from '@/lib/engine/verdict/change-blockers';
import { hasEvidence } from '@/lib/engine/verdict/check-blockers';
import { checkName, type Finding, inputUnitsOf } from '@/lib/engine/verdict/findings';
import { uncheckedUnits } from '@/lib/engine/verdict/policy-blockers';
import type { Caveat, Link, Verdict } from '@/lib/engine/verdict/schema';
import { listOf, oneLine, plural, unique } from '@/lib/system/words';
import { checkTestsOf } from './check-tests';
import type { BundleFacts } from './facts';
import type { Bundle } from './schema';

interface CaveatInput {
  facts: BundleFacts;
  change: Bundle['change'];
  verification: Bundle['verification'];
}

/** What a reviewer should know, and that blocks nothing. */
export function caveatsOf(input: CaveatInput): Caveat[] {
  return [
    policyEditCaveats,
    rungCaveats,
    attemptCaveats,
    sharedFailureCaveats,
    coverageCaveats,
    linkCaveats,
    checkoutCaveats,
    commitCaveats,
  ].flatMap((rule) => rule(input));
}

/** One caveat that names some repositories, or none when there are none. */
function listCaveat(kind: string, repos: readonly string[], text: (list: string) => string, link?: Link): Caveat[] {
  return repos.length === 0 ? [] : [{ kind, text: text(listOf(repos)), link: link ?? { repo: repos[0] } }];
}

/** Edits of the policy that need no waiver of this task's. */
function policyEditCaveats({ facts: { policy } }: CaveatInput): Caveat[] {
  return policy.edits.flatMap(({ what, before, after, source, isOnBase, acceptance }) => {
    if (!isOnBase && acceptance?.task !== '') return [];
    const whose = isOnBase ? 'An edit of the policy' : `An edit by ${acceptance?.actor}`;
    return [
      { kind: 'policy_edit', text: oneLine(`${whose} ${what}. Before: ${before}. After: ${after}.`), link: { source } },
    ];
  });
}

function rungCaveats({ facts, verification }: CaveatInput): Caveat[] {
  if (!hasEvidence(facts)) return [];
  const hasGates = (rung: string): boolean =>
    verification.gates.some(({ from_level, checks }) => from_level === rung && checks.length > 0);
  const above = verification.rungs
    .filter(({ name, status }) => status === 'above' && hasGates(name))
    .map(({ name }) => name);
  const inapplicable = verification.inapplicable_rungs.map(({ rung }) => rung);
  const parts = [
    inapplicable.length > 0 && `${listOf(inapplicable)} (no gate applies)`,
    above.length > 0 && `${listOf(above)} (above the level)`,
  ].filter(Boolean);
  return parts.length === 0
    ? []
    : [{ kind: 'rungs', text: `Nothing was checked at ${parts.join('; ')}.`, link: { run: facts.last?.id } }];
}

/** What a pass would otherwise hide. */
function attemptCaveats({ facts: { findings, runs, testReport } }: CaveatInput): Caveat[] {
  const crashed = runs.filter((run) => !run.end && runStatus(run) === 'interrupted');
  const cutOff = ({ check }: Finding): (typeof runs)[number] | undefined => {
    const run = crashed.findLast(({ heartbeat }) => heartbeat?.running.includes(check.key));
    const wasRunSince =
      run && runs.slice(runs.indexOf(run)).some(({ results }) => results.some((result) => result.check === check.key));
    return wasRunSince ? undefined : run;
  };
  return findings.flatMap((finding): Caveat[] => {
    const { outcome, check, required } = finding;
    if (outcome.state !== 'passed') return [];
    const say = (kind: string, text: string, run: string): Caveat => ({
      kind,
      text: `The gate ${checkName(finding)} ${text}`,
      link: { run, check: check.key },
    });
    const { flaky, later } = outcome;
    const unfinished = later?.run ?? cutOff(finding);
    const laterResult =
      later?.result.status === 'failed' ? 'failed, on other content than will merge' : 'could not be finished';
    const tests = checkTestsOf(finding, testReport)?.flaky.map(({ name }) => `"${oneLine(name)}"`) ?? [];
    return [
      ...(flaky || tests.length > 0
        ? [
            say(
              'flaky',
              `is flaky: ${listOf(tests, 3) || 'it'} failed, then passed, on the same code.${required ? '' : ' It is not required.'}`,
              (flaky ?? outcome.attempt).run.id,
            ),
          ]
        : []),
      ...(unfinished
        ? [
            say(
              'later_attempt',
              `passed, but a later attempt ${laterResult}. "deck gate run --stale" tries it again.`,
              unfinished.id,
            ),
          ]
        : []),
    ];
  });
}

/** A check that this task does not need, and that has failed for another on the same inputs. */
function sharedFailureCaveats({ facts: { findings, results, reach } }: CaveatInput): Caveat[] {
  return findings.flatMap((finding) => {
    const { check, status } = finding;
    const outcome = status === 'skipped' ? results.outcomeOf(check, reach.reached) : null;
    if (outcome?.state !== 'failed' || !results.isShared(outcome.attempt)) return [];
    const { id, task } = outcome.attempt.run;
    const text = `The gate ${checkName(finding)} is not required, and failed on the same inputs in a run of ${task}.`;
    return [{ kind: 'shared_failure', text, link: { run: id, check: check.key } }];
  });
}

function coverageCaveats({ facts, change }: CaveatInput): Caveat[] {
  const { policy, reach, knowledge, findings } = facts;
  const unchecked = uncheckedUnits(facts);
  const excused = unchecked.filter((repo) => reach.changed.has(repo) && policy.unchecked.has(repo));
  const ungated = findings.some(({ required }) => required) ? unchecked.filter((repo) => !reach.changed.has(repo)) : [];
  const scope = knowledge.workspace.activeScope;
  return [
    ...excused.flatMap((repo) =>
      listCaveat(
        'unchecked',
        [repo],
        () => `No gate checks the change to ${repo}. The team's reason: ${policy.unchecked.get(repo)}`,
      ),
    ),
    ...listCaveat('ungated', ungated, (list) => `No gate applies to ${list}, so nothing was checked there.`),
    ...listCaveat(
      'outside_scope',
      change.outside_scope,
      (list) => `The change reaches ${list}, outside the scope ${scope?.name}.`,
    ),
  ];
}

/** The consumers that were not tested against the change, and what the stage took from a machine. */
function linkCaveats({ facts: { reports, links, findings } }: CaveatInput): Caveat[] {
  const unlinked = [...reports.values()].flatMap(({ repo, dependencies }) =>
    dependencies
      .filter(({ unit }) => unit !== repo && links.isChanged(unit))
      .flatMap(({ unit, name, range, older }) => {
        const reason = links.entries.reasonToSetAside(repo, unit);
        const say = (kind: string, text: string): Caveat[] => [{ kind, text, link: { repo } }];
        if (reason)
          return say('set_aside', `${repo} was not tested against the change to ${unit}. The team's reason: ${reason}`);
        return older
          ? say(
              'older_version',
              `${repo} stays on ${name} ${range}, an older major version, so it was not linked to this change.`,
            )
          : [];
      }),
  );
  const carried = findings.flatMap(
    ({ outcome }) => (outcome.state === 'passed' && outcome.attempt.result.stage?.carried) || [],
  );
  return [
    ...new Map(unlinked.map((caveat) => [caveat.text, caveat])).values(),
    ...listCaveat(
      'carried',
      unique(carried),
      (list) => `The clean checkouts also had ${list}, from the machine that ran the gates.`,
      {},
    ),
  ];
}

function checkoutCaveats({ facts }: CaveatInput): Caveat[] {
  const { reports, workspace, inputs, task } = facts;
  const read = new Set(inputUnitsOf(facts));
  const where = (test: (report: Report) => unknown): Report[] => [...reports.values()].filter(test);
  const names = (some: readonly Report[]): string[] => some.map(({ repo }) => repo);
  const dirty = [
    ...where(({ repo, dirty }) => dirty > 0 && !inputs.hasOwnDirt(repo)),
    ...Object.entries(workspace?.uncommitted ?? {}).map(([repo, dirty_paths]) => ({
      repo,
      dirty: dirty_paths.length,
      dirty_paths,
    })),
  ];
  const unfetched = where(({ repo, unfetched }) => read.has(repo) && unfetched.length > 0);
  return [
    ...listCaveat(
      'outside_git',
      names(where(({ repo, in_git }) => read.has(repo) && !in_git)),
      (list) => `Not in git: ${list}. The verdict is about the files as they are on disk.`,
    ),
    ...listCaveat(
      'unseen',
      hasEvidence(facts) ? [...read].filter((repo) => !reports.has(repo)) : [],
      (list) => `No checkout of ${list} was seen. The task is taken to have left it unchanged.`,
    ),
    ...listCaveat(
      'uncommitted',
      describeDirtyFiles(dirty),
      (list) => `Uncommitted work that this verdict does not cover: ${list}.`,
      { repo: dirty[0]?.repo },
    ),
    ...listCaveat(
      'unreadable',
      names(where((report) => !read.has(report.repo) && !isReadable(report))),
      (list) => `${list} could not be searched for work of this task.`,
    ),
    ...listCaveat(
      'unregistered',
      workspace?.unregistered ?? [],
      (list) => `${task} has work in ${list}, which the descriptor does not list. Nothing was checked there.`,
      {},
    ),
    ...listCaveat(
      'stray',
      workspace?.strays ?? [],
      (list) => `${task} has a commit on ${list}, which is not the base there. Nothing was checked of it.`,
      {},
    ),
    ...listCaveat(
      'unfetched',
      unfetched.flatMap(({ repo, unfetched }) => unfetched.map((dir) => `${repo}/${dir}`)),
      (list) => `The gates ran without the submodule ${list}, which was never fetched.`,
      { repo: unfetched[0]?.repo },
    ),
  ];
}

function commitCaveats({ facts: { reports, task }, change }: CaveatInput): Caveat[] {
  const touched = change.touched.flatMap((repo) => reports.get(repo) ?? []);
  const timed = touched.filter(({ commits }) => commits.some(({ via }) => via === 'time')).map(({ repo }) => repo);
  // The units of a monorepo share a branch.
  const unpushed = [
    ...new Map(
      touched
        .filter((each) => each.unpushed || each.replaces)
        .toReversed()
        .map((each) => [each.clone, each]),
    ).values(),
  ].reverse();
  const counted = unpushed.map(({ repo, branch, unpushed: count, never_pushed, replaces }) => {
    if (replaces) return `${repo} (${replaces} still has a head that was replaced here)`;
    return `${repo} (${never_pushed ? `${branch ?? 'its head'} was never pushed` : plural(count ?? 0, 'commit')})`;
  });
  return [
    ...listCaveat('window', timed, (list) => `Commits in ${list} were matched by their time, and do not name ${task}.`),
    ...listCaveat('unpushed', counted, (list) => `Not pushed: ${list}.`, { repo: unpushed[0]?.repo }),
  ];
}

/** Set when the task's last run was at a level below the team's. */
export function loweredLevel(facts: BundleFacts): Verdict['lowered'] {
  const { shortfall } = facts.policy;
  if (!shortfall) return null;
  const { level, wanted } = shortfall;
  const reason = reasonForLevel(facts, level);
  const text = `The level is ${level}, below the team's ${wanted.value}. ${reason ? `Reason: ${reason}` : 'No reason was given.'}`;
  return { level, team_level: wanted.value, reason, text };
}

/** A reason lasts while the level does: from `--why` on any run since the level last changed, or from the toggle. */
function reasonForLevel({ runs, last, toggles, reach }: BundleFacts, level: string): string | null {
  const atThisLevel = runs.slice(runs.findLastIndex((run) => run.level !== last?.level) + 1);
  const settings = [...reach.reached, null].map((repo) => toggles.find('gate_level', repo));
  return (
    atThisLevel.findLast(({ why }) => why)?.why ?? settings.find((setting) => setting?.value === level)?.reason ?? null
  );
}
