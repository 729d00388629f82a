import { quote } from 'shlex';
import { UNKNOWN } from '@/lib/engine/checkout/fingerprints';
import { isInGit, type Report } from '@/lib/engine/checkout/report';
import { unitsOf } from '@/lib/engine/evidence/standing';
import { readGates } from '@/lib/engine/gates/load';
import { cycleProblem, danglingEdges } from '@/lib/engine/graph/problems';
import { readPacks } from '@/lib/engine/packs/load';
import { formatSource } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import { askedBlockers } from './asked';
import type { Facts } from './facts';
import { type Finding, nameOf } from './findings';
import { mountBlockers } from './mounts';
import { boardBlockers } from './on-board';
import { pullBlockers } from './pulls';
import { NO_SESSION } from './reach';
import { BLOCKER_KINDS, type Blocker, type Bundle, type Link } from './schema';
import { type TeamStandard, wantsCi } from './team';
import { stateOf } from './verification';

interface Case {
  facts: Facts;
  findings: readonly Finding[];
  change: Bundle['change'];
  team: TeamStandard;
  /** The one command that supplies every missing result. */
  rerun: string;
}

/** Everything that stands between a task and READY, before waivers. */
export function blockersOf(
  facts: Facts,
  findings: readonly Finding[],
  change: Bundle['change'],
  team: TeamStandard,
): Blocker[] {
  const given = { facts, findings, change, team, rerun: rerunCommand(facts, findings, team) };
  const blockers = [setup, apart, checkouts, checks, commits, level, origin, nothingPassed]
    .flatMap((rule) => rule(given))
    .concat(boardBlockers(facts), askedBlockers(facts), pullBlockers(facts), mountBlockers(facts));
  return blockers.sort((a, b) => BLOCKER_KINDS.indexOf(a.kind) - BLOCKER_KINDS.indexOf(b.kind));
}

export function rerunCommand(
  { task, last, levels, planner: { ladder } }: Facts,
  findings: readonly Finding[],
  team: TeamStandard,
): string {
  const failedAbove = findings.filter(({ check, standing }) => standing.state === 'failed' && check.cause === 'level');
  const needed = [team.belowMinimum()?.wanted.value, ...failedAbove.map(({ gate }) => gate.from_level)];
  const raised = needed.some(Boolean)
    ? ladder.findLast((rung) => needed.includes(rung) || rung === levels.level)
    : undefined;
  return ['deck gate run --task', quote(task), last && '--stale', raised && `--level ${quote(raised)}`]
    .filter(Boolean)
    .join(' ');
}

/** A blocker about the task as a whole. Its waiver ends when any input changes, or what it says does. */
function ofTask({ evidence, reach }: Facts, kind: Blocker['kind'], why: string, fix: string, link: Link = {}): Blocker {
  return { id: kind, kind, why, fix, link, inputs: digest(why + evidence.digestOf(reach.reached)) };
}

/** While the knowledge is at fault, what is required cannot be told. */
function setup({ facts, team }: Case): Blocker[] {
  const { knowledge, reach, levelProblem } = facts;
  const problems = [
    ...knowledge.part(readPacks).missing,
    ...danglingEdges(knowledge.workspace, reach.reached, 'impacts'),
    ...reach.cycles.map((cycle) => cycleProblem(knowledge.workspace, cycle)),
    levelProblem,
    team.minimumProblem(),
    team.evidenceProblem(),
  ];
  return problems
    .filter((problem) => problem !== null)
    .map(({ message, next, source }, index) => ({
      id: `setup:${index + 1}`,
      kind: 'setup',
      why: message,
      fix: next,
      link: { source },
      inputs: null,
    }));
}

function apart({ facts: { apart } }: Case): Blocker[] {
  return apart ? [{ id: 'apart', kind: 'apart', why: apart.message, fix: apart.next, link: {}, inputs: null }] : [];
}

function checkouts({ facts }: Case): Blocker[] {
  const { reports, inputs, evidence, planner, reach } = facts;
  // A failure is an input's business too, wherever it happened.
  const relevant = unique([...inputs, ...facts.knowledge.graph.upstream(evidence.failures().flatMap(unitsOf))]);
  const blockers = relevant.flatMap((repo): Blocker[] => {
    const report = reports.get(repo);
    const about = { link: { repo }, inputs: null };
    if (report?.fingerprint === UNKNOWN) {
      const fix = `Run "git status" in ${planner.sites.of(repo).dir}, and mend what it reports.`;
      return [
        {
          id: `unreadable:${repo}`,
          kind: 'unreadable',
          why: `${repo} cannot be read, so its content is unknown (${report.error}).`,
          fix,
          ...about,
        },
      ];
    }
    if (!report?.newer_head || !inputs.includes(repo)) return [];
    const why = `${report.branch ?? 'The head'} in ${repo} has moved on to ${report.newer_head.slice(0, 7)}, which this bundle has not read.`;
    const fix = `In ${repo}, bring ${report.branch ?? 'the head'} up to ${report.newer_head.slice(0, 7)} and check it out, then run "deck bundle --task ${quote(facts.task)}".`;
    return [{ id: `pending:${repo}`, kind: 'pending', why, fix, ...about }];
  });
  const dirty = reach.reached
    .flatMap((repo) => reports.get(repo) ?? [])
    .filter((report) => isInGit(report) && report.dirty > 0);
  const [first] = dirty;
  if (!first) return blockers;
  const why = `Uncommitted or untracked files in ${listOf(describeDirt(dirty), 3)}.`;
  const fix = `Commit them with ${facts.task} in the message, or remove them.`;
  return [...blockers, ofTask(facts, 'dirty', why, fix, { repo: first.repo })];
}

/** A file that no unit of a monorepo owns is dirt in all of them, and is named once. */
function describeDirt(reports: readonly Report[]): string[] {
  const byFiles = new Map<string, string[]>();
  for (const { repo, dirty, dirty_paths } of reports) {
    const named = dirty_paths.slice(0, 3).map((file) => file.replace(/^(\.\.\/)+/, ''));
    const files = `${named.join(', ')}${dirty > 3 ? ` and ${dirty - 3} more` : ''}`;
    byFiles.set(files, [...(byFiles.get(files) ?? []), repo]);
  }
  return [...byFiles].map(([files, repos]) => `${listOf(repos, 3)} (${files})`);
}

function checks({ facts, findings, rerun }: Case): Blocker[] {
  return findings.flatMap((finding): Blocker[] => {
    const { gate, check, standing } = finding;
    const { status: kind, reason } = stateOf(finding, facts);
    if (kind === 'passed' || kind === 'skipped') return [];
    const name = `The gate ${nameOf(finding)}`;
    const words = {
      failed: [`${name} failed on the current code: ${reason}.`, fixOfFailure(finding, rerun, facts)],
      blocked: [`${name} could not run: ${reason}.`, check.next ?? standing.attempt?.result.next ?? rerun],
      stale: [`${name} is stale: ${reason}.`, fixOfStale(finding, rerun)],
      missing: [`${name} has no result: ${reason}.`, rerun],
    }[kind];
    const units =
      check.repo !== null
        ? [check.repo]
        : [...facts.reach.reached, ...(standing.state === 'failed' ? unitsOf(standing.attempt) : [])];
    const link =
      standing.attempt && check.status !== 'blocked'
        ? { run: standing.attempt.run.id, check: check.key }
        : { source: gate.source };
    const inputs = digest(check.definition + facts.evidence.digestOf(units));
    return [{ id: `${kind}:${check.key}`, kind, why: words[0] ?? '', fix: words[1] ?? '', link, inputs }];
  });
}

function fixOfFailure({ check, standing }: Finding, rerun: string, { last }: Facts): string {
  if (standing.attempt?.run.origin === 'ci')
    return 'Mend the cause. It failed in CI, so only a pass in CI clears it on this code.';
  const isSwitchedOff = check.status === 'skipped' && check.cause !== 'level';
  if (isSwitchedOff) return `Mend the cause, or make the gate apply again and pass: ${check.reason}.`;
  const scope = standing.attempt?.run.scope;
  if (!scope || scope === last?.scope) return `Mend the cause, then run "${rerun}".`;
  return `Mend the cause. It ran in the scope ${scope}, so run "${rerun.replace('deck', `deck --scope ${quote(scope)}`)}".`;
}

/** Another run would only change the same files again. */
function fixOfStale({ gate, standing }: Finding, rerun: string): string {
  if (!standing.attempt?.result.changed.length) return rerun;
  return `If a gate writes such files each time it runs, list them under its "outputs" (${formatSource(gate.source)}), or in .gitignore.`;
}

function commits({ facts, change }: Case): Blocker[] {
  const { task, reach, reports } = facts;
  if (change.basis === null) {
    const shallow = reach.reached.filter((repo) => reports.get(repo)?.shallow);
    if (shallow.length === 0) {
      const fix =
        task === NO_SESSION
          ? 'Give --task the id that your commit messages hold, here and to "deck gate run". Or take commits by their time, with --since.'
          : `Commit the work with ${task} in the message.`;
      return [ofTask(facts, 'no_commit', `No commit names ${task}.`, fix)];
    }
    const why = `Which commits belong to ${task} is unknown: the history of ${listOf(shallow)} is shallow.`;
    return [
      ofTask(facts, 'no_commit', why, `Run "git fetch --unshallow" in ${listOf(shallow)}.`, { repo: shallow[0] }),
    ];
  }
  if (change.exact || change.requirement_link !== 'required') return [];
  const why = `The commits do not name ${task}, and requirement_link is required.`;
  return [ofTask(facts, 'unlinked', why, `Add ${task} to their messages.`, { toggle: 'requirement_link' })];
}

function level({ facts, team, rerun }: Case): Blocker[] {
  const shortfall = team.belowMinimum();
  if (!shortfall) return [];
  const why = `The level is ${shortfall.level}, below the team's min_gate_level of ${shortfall.wanted.value}.`;
  return [ofTask(facts, 'level', why, rerun, { toggle: 'min_gate_level', source: shortfall.wanted.at ?? undefined })];
}

function origin({ facts, findings }: Case): Blocker[] {
  const local = findings.filter(
    ({ required, standing }) =>
      required &&
      standing.state === 'passed' &&
      standing.attempt.run.origin !== 'ci' &&
      wantsCi(facts.toggles, unitsOf(standing.attempt)),
  );
  if (local.length === 0) return [];
  const why = `The team wants results from CI, and only a laptop has passed ${listOf(local.map(nameOf))}.`;
  return [
    ofTask(facts, 'origin', why, 'Push the work, and let the pipeline run "deck ci".', { toggle: 'evidence_from' }),
  ];
}

function nothingPassed({ facts, findings, rerun }: Case): Blocker[] {
  if (facts.knowledge.part(readGates).length === 0)
    return [
      ofTask(
        facts,
        facts.last ? 'nothing_passed' : 'no_evidence',
        'No gate is declared, so nothing can be verified.',
        `Add one to config/gates.yaml in a pack, then run "${rerun}".`,
      ),
    ];
  if (!facts.last) return [ofTask(facts, 'no_evidence', `No gate has run for ${facts.task}.`, rerun)];
  const required = findings.filter((finding) => finding.required);
  if (required.some(({ standing }) => standing.state === 'passed')) return [];
  const link = { run: facts.last.id };
  if (required.length > 0)
    return [ofTask(facts, 'nothing_passed', 'No gate has passed on the current code.', rerun, link)];
  const why = `No gate passed: none applies to this change up to the level ${facts.levels.level}.`;
  return [
    ofTask(
      facts,
      'nothing_passed',
      why,
      'Raise the level with --level, or add a gate for these repositories to a pack.',
      link,
    ),
  ];
}
