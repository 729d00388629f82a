import { OUTSIDE_GIT, UNKNOWN } from '@/lib/engine/checkout/fingerprints';
import type { Report } from '@/lib/engine/checkout/report';
import { readGates, sourceOf } from '@/lib/engine/gates/load';
import { listOf, plural, unique } from '@/lib/system/words';
import type { Facts } from './facts';
import { type Finding, nameOf } from './findings';
import type { Bundle, Caveat, Link } from './schema';
import type { TeamStandard } from './team';

interface Case {
  facts: Facts;
  findings: readonly Finding[];
  change: Bundle['change'];
  verification: Bundle['verification'];
  team: TeamStandard;
}

/** What a reviewer should know, and that blocks nothing. */
export function caveatsOf(given: Case): Caveat[] {
  return [rungs, gates, idleGates, coverage, checkouts, commits].flatMap((rule) => rule(given));
}

/** One caveat that names some repositories, or none when there are none. */
function about(kind: string, repos: readonly string[], text: (list: string) => string, link?: Link): Caveat[] {
  return repos.length === 0 ? [] : [{ kind, text: text(listOf(repos)), link: link ?? { repo: repos[0] } }];
}

function rungs({ facts, verification }: Case): Caveat[] {
  if (!facts.last) return [];
  const hasGates = (rung: string): boolean =>
    verification.gates.some(({ from_level, checks }) => from_level === rung && checks.length > 0);
  const above = verification.rungs
    .filter(({ name, status }) => status === 'above' && hasGates(name))
    .map(({ name }) => name);
  const inapplicable = verification.inapplicable_rungs.map(({ rung }) => rung);
  const parts = [
    verification.skipped_rungs.length > 0 && `${listOf(verification.skipped_rungs)} (no gates)`,
    inapplicable.length > 0 && `${listOf(inapplicable)} (no gate applies)`,
    above.length > 0 && `${listOf(above)} (above the level)`,
  ].filter(Boolean);
  return parts.length === 0
    ? []
    : [{ kind: 'rungs', text: `Nothing was checked at ${parts.join('; ')}.`, link: { run: facts.last.id } }];
}

function gates({ facts, findings, team }: Case): Caveat[] {
  const flaky = findings.flatMap((finding): Caveat[] => {
    const { standing, check, required } = finding;
    if (standing.state !== 'passed' || !standing.flaky) return [];
    const text = `The gate ${nameOf(finding)} is flaky: it failed, then passed, on the same code.${required ? '' : ' It is not required.'}`;
    return [{ kind: 'flaky', text, link: { run: standing.flaky.run.id, check: check.key } }];
  });
  const teamWouldRun = ({ gate, check }: Finding): boolean =>
    Object.entries(gate.gate.entry.when ?? {}).every(([id, wanted]) =>
      team.togglesFor(id, check.repo).matches(id, wanted, check.repo),
    );
  const unmet = ({ gate, check }: Finding): string | undefined =>
    Object.entries(gate.gate.entry.when ?? {}).find(
      ([id, wanted]) => !facts.toggles.matches(id, wanted, check.repo),
    )?.[0];
  const perGate = (kind: string, chosen: Finding[], text: (gate: string, reason: string | null) => string): Caveat[] =>
    [...new Map(chosen.map((finding) => [finding.gate.id, finding])).values()].map((finding) => ({
      kind,
      text: text(finding.gate.id, finding.check.reason),
      link: { toggle: unmet(finding) },
    }));
  const switchedOff = findings.filter((finding) => finding.check.cause === 'when' && teamWouldRun(finding));
  const undecided = findings.filter(({ check }) => check.cause === 'undecided');
  return [
    ...flaky,
    ...perGate(
      'switched_off',
      switchedOff,
      (gate, reason) => `${gate} would run under the team's choices, and was left out: ${reason}.`,
    ),
    ...perGate('undecided', undecided, (gate, reason) => `${gate} did not run: ${reason}.`),
  ];
}

/** A slip in a name can keep a gate from ever running, with no result to show for it. */
function idleGates({ facts: { knowledge, planner, levels }, findings }: Case): Caveat[] {
  const { graph } = knowledge;
  const unknown = knowledge.part(readGates).flatMap((gate) => {
    const names = (gate.entry.only_repos ?? []).filter((name) => !graph.has(name));
    const text = (list: string): string => `${gate.id} did not run in ${list}: the descriptor has no such repository.`;
    return about('idle_gate', names, text, { source: sourceOf(gate) });
  });
  if (!findings.some(({ check }) => check.cause === 'no_command')) return unknown;
  const commandless = planner
    .plan(graph.names, levels)
    .filter(({ checks }) => checks.length > 0 && checks.every(({ cause }) => cause === 'no_command'))
    .map(({ id, reason, source }) => ({ kind: 'idle_gate', text: `${id} runs nowhere: ${reason}.`, link: { source } }));
  return [...unknown, ...commandless];
}

function coverage({ facts, findings, change, verification }: Case): Caveat[] {
  const required = findings.filter((finding) => finding.required);
  const gated = new Set(required.map(({ check }) => check.repo));
  const ungated = gated.has(null) || required.length === 0 ? [] : change.reached.filter((repo) => !gated.has(repo));
  const covered = new Set(verification.covered_repos ?? change.reached);
  const scope = facts.knowledge.workspace.activeScope;
  return [
    ...about(
      'uncovered',
      change.reached.filter((repo) => !covered.has(repo)),
      (list) => `The runs covered less than the registry, and left out ${list}.`,
    ),
    ...about('ungated', ungated, (list) => `No gate applies to ${list}, so nothing was checked there.`),
    ...about(
      'outside_scope',
      change.outside_scope,
      (list) => `The change reaches ${list}, outside the scope ${scope?.name}.`,
    ),
    ...about('coupled', change.coupled, (list) => `Coupled to this change, and not part of it: ${list}.`),
  ];
}

function checkouts({ facts: { reports, inputs, reach, last } }: Case): Caveat[] {
  const [reached, isInput] = [new Set(reach.reached), new Set(inputs)];
  const where = (repos: Iterable<string>, test: (report: Report) => unknown): string[] =>
    [...repos].filter((repo) => [reports.get(repo)].some((report) => report && test(report)));
  const upstream = inputs.filter((repo) => !reached.has(repo));
  const others = [...reports.keys()].filter((repo) => !isInput.has(repo));
  const moved = where(inputs, ({ moved_to }) => moved_to);
  return [
    ...about(
      'outside_git',
      where(inputs, ({ fingerprint }) => fingerprint === OUTSIDE_GIT),
      (list) => `Not in git: ${list}. An edit there after the gates ran would go unnoticed.`,
    ),
    ...about(
      'unseen',
      last ? inputs.filter((repo) => !reports.has(repo)) : [],
      (list) => `No checkout of ${list} was seen. The task is taken to have left it unchanged.`,
    ),
    ...about(
      'dirty_upstream',
      where(upstream, ({ dirty }) => dirty),
      (list) => `The results rest on uncommitted changes in ${list}.`,
    ),
    ...about(
      'unreadable',
      where(others, ({ fingerprint }) => fingerprint === UNKNOWN),
      (list) => `${list} could not be searched for commits of this task.`,
    ),
    ...about(
      'moved',
      moved,
      (list) =>
        `The checkout of ${list} is now on ${listOf(unique(moved.map((repo) => reports.get(repo)?.moved_to ?? '')))}. This verdict is about the branch as it was last seen.`,
    ),
  ];
}

function commits({ facts: { reports, task, reach }, change }: Case): Caveat[] {
  if (change.basis === null) return [];
  const inState = (state: string): string[] => change.reached.filter((repo) => change.repos[repo]?.state === state);
  const isByTime = reach.basis === 'window' && change.requirement_link !== 'required';
  const unpushed = change.touched.filter((repo) => reports.get(repo)?.unpushed);
  const counted = unpushed.map((repo) => `${repo} (${plural(reports.get(repo)?.unpushed ?? 0, 'commit')})`);
  const beside = unique(change.touched.flatMap((repo) => reports.get(repo)?.changed_beside ?? []));
  return [
    ...about(
      'changed_beside',
      beside.filter((repo) => !change.reached.includes(repo)),
      (list) =>
        `Later commits on the same branch do not name ${task}, and changed ${list}. This verdict does not cover that.`,
    ),
    ...about(
      'window',
      isByTime ? change.touched : [],
      (list) => `The commits in ${list} were matched by their time: none names ${task}.`,
    ),
    ...about(
      'shallow',
      inState('shallow'),
      (list) => `The history of ${list} is shallow, so which commits there belong to ${task} is unknown.`,
    ),
    ...about(
      'untouched',
      inState('read').filter(
        (repo) => change.untouched.includes(repo) && !change.no_change.some((mark) => mark.repo === repo),
      ),
      (list) => `Reached, with no commit of this task: ${list}.`,
    ),
    ...about('unpushed', counted, (list) => `Not pushed: ${list}.`, { repo: unpushed[0] }),
  ];
}
