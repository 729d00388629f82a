import { quote } from 'shlex';
import { formatSource } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import type { VerdictFacts } from './findings';
import { checkName, type Finding } from './findings';
import type { Blocker } from './schema';

/** Whether the task has run, or another run's result counts for it. */
export const hasEvidence = ({ last, findings }: Pick<VerdictFacts, 'last' | 'findings'>): boolean =>
  last !== undefined || findings.some(({ outcome }) => outcome.attempt);

/** The one command that supplies every missing result. */
export function rerunCommand({ task, last, policy, findings }: VerdictFacts): string {
  const open = findings.filter(({ status }) => status !== 'passed' && status !== 'skipped');
  // A check that failed above the level runs again only when it is asked for.
  const above = open.filter(({ check }) => check.cause === 'level').map(({ gate }) => gate.from_level);
  const raised =
    above.length > 0 && policy.ladder.findLast((rung) => above.includes(rung) || rung === policy.levels.level);
  const isPartial = hasEvidence({ last, findings }) || open.some(({ leftOut }) => leftOut);
  return ['deck gate run --task', quote(task), isPartial && '--stale', raised && `--level ${quote(raised)}`]
    .filter(Boolean)
    .join(' ');
}

/** A check that still needs a pass. Which version of a contested one has to pass is for a lead to say first. */
export const needsPass = ({ status, contested }: Finding): boolean =>
  status === 'failed' || (status !== 'passed' && status !== 'skipped' && !contested);

const lacksResult = ({ status }: Finding): boolean => status === 'missing' || status === 'stale';

/** The required checks that the task's level leaves out, and that have no result from an earlier run. */
export const leftOutByLevel = (findings: readonly Finding[]): Finding[] =>
  findings.filter((finding) => finding.leftOut?.isByLevel && lacksResult(finding));

/** The checks that the blocker `level` stands for: all that are left out, once one of them is under the floor. */
export function checksBelowFloor({ findings, policy, last }: VerdictFacts): Finding[] {
  const left = leftOutByLevel(findings);
  return last && policy.belowFloor && left.some(({ underFloor }) => underFloor) ? left : [];
}

export function checkBlockers(facts: VerdictFacts, rerun: string): Blocker[] {
  const floored = checksBelowFloor(facts);
  const open = facts.findings.filter((finding) => needsPass(finding) && !floored.includes(finding));
  const blockers = open.map((finding) => checkBlocker(finding, facts, rerun));
  const { level, wanted } = facts.policy.belowFloor ?? {};
  if (floored.length === 0 || !wanted) return blockers;
  const why = `The level is ${level}, below the team's min_gate_level of ${wanted.value}.`;
  const inputs = digest(
    JSON.stringify([
      level,
      facts.findings.filter(({ leftOut }) => leftOut?.isByLevel).map(({ check }) => check.definition),
    ]),
  );
  return [
    ...blockers,
    {
      id: 'level',
      kind: 'level',
      why,
      fix: rerun,
      link: { toggle: 'min_gate_level', source: wanted.at ?? undefined },
      inputs,
    },
  ];
}

const ON_BASE = { failed: ' It fails on the base too.', passed: ' It passes on the base.', unknown: '' };

function checkBlocker(finding: Finding, facts: VerdictFacts, rerun: string): Blocker {
  const { gate, check, outcome, status, reason, outdated, ownDefinition } = finding;
  const tried = outcome.attempt;
  const isOlderGate = outdated && tried?.result.status === 'passed' && tried.result.definition === ownDefinition;
  const isBehind = outcome.state === 'stale' && (outcome.isBaseOnly || isOlderGate);
  const name = `The gate ${checkName(finding)}`;
  const link = tried && check.status !== 'blocked' ? { run: tried.run.id, check: check.key } : { source: gate.source };
  const as = (kind: Blocker['kind'], why: string, fix: string): Blocker => ({
    id: `${kind}:${check.key}`,
    kind,
    why,
    fix,
    link,
    inputs: check.definition,
  });
  if (status === 'failed') {
    const run = tried?.run;
    const whose = run && run.task !== facts.task ? ` That was in a run of ${run.task} on the same inputs.` : '';
    const why = `${name} failed on the current code: ${reason}.${whose}${ON_BASE[finding.onBase ?? 'unknown']}`;
    return as('failed', why, fixOfFailure(finding, facts, rerun));
  }
  if (status === 'blocked')
    return as('blocked', `${name} could not run: ${reason}.`, check.next ?? tried?.result.next ?? rerun);
  if (status === 'missing') return as('missing', `${name} has no result: ${reason}.`, rerun);
  if (isBehind) return as('behind', `${name} passed, but ${reason}.`, rerun);
  return as('stale', `${name} is stale: ${reason}.`, fixOfStale(finding, rerunInScope(finding, facts, rerun)));
}

/** A scope brings gates of its own, which only a run in it has. */
function rerunInScope({ outcome, check }: Finding, { last, policy }: VerdictFacts, rerun: string): string {
  const scope = outcome.attempt?.run.scope;
  const isOwn = outcome.state !== 'failed' && policy.checks.some((each) => each.check.key === check.key);
  return !scope || scope === last?.scope || isOwn ? rerun : rerun.replace('deck', `deck --scope ${quote(scope)}`);
}

function fixOfFailure(finding: Finding, facts: VerdictFacts, rerun: string): string {
  if (finding.outcome.attempt?.run.origin === 'ci')
    return 'Mend the cause. It failed in CI, so only a pass in CI clears it on this code.';
  const command = rerunInScope(finding, facts, rerun);
  const { stage } = finding.outcome.attempt?.result ?? {};
  if (stage?.links.length === 0 && stage.tools.length === 0)
    return `Mend the cause, and run "${command}". It ran in a clean checkout. If that lacks an install, give the repository a "prepare"; if an ignored file, list it under "carry" in machine.yaml.`;
  if (command === rerun) return `Mend the cause, then run "${rerun}".`;
  return `Mend the cause. It ran in the scope ${finding.outcome.attempt?.run.scope}, so run "${command}".`;
}

/** Another run might only change the same files again. */
function fixOfStale({ gate, outcome }: Finding, rerun: string): string {
  if (!outcome.attempt?.result.changed.length) return rerun;
  const where = formatSource(gate.source);
  const commit = outcome.attempt.result.stage
    ? 'The gate wrote on the stage. If that is wanted, run its command in your checkout and commit the result.'
    : 'Commit what the gate wrote, if that is wanted.';
  return `${commit} Files that it writes on every run belong outside git: in .gitignore, or under its "outputs" (${where}).`;
}

/** Nothing is READY on no evidence, unless a lead has waived every check or the team wants none. */
export function nothingPassedBlockers(
  { task, last, policy, findings, inputs }: VerdictFacts,
  isWaived: (finding: Finding) => boolean,
  rerun: string,
  others: readonly Blocker[],
): Blocker[] {
  const as = (kind: 'no_evidence' | 'nothing_passed', why: string, fix: string): Blocker[] => [
    { id: kind, kind, why, fix, link: last ? { run: last.id } : {}, inputs: kind },
  ];
  const required = findings.filter((finding) => finding.required);
  const hasRun = hasEvidence({ last, findings });
  const kind = hasRun ? 'nothing_passed' : 'no_evidence';
  if (policy.gates.length === 0)
    return as(
      kind,
      'No gate is declared, so nothing can be verified.',
      `Add one to config/gates.yaml in a pack, then run "${rerun}".`,
    );
  if (required.length > 0) {
    const open = required.filter((finding) => !isWaived(finding));
    const isBehind = ({ check }: Finding): boolean => others.some(({ id }) => id === `behind:${check.key}`);
    if (required.some(({ status }) => status === 'passed') || open.every((each) => isBehind(each) || each.contested))
      return [];
    return as(kind, hasRun ? 'No gate has passed on the current code.' : `No gate has run for ${task}.`, rerun);
  }
  const { touched, changed } = inputs.reach;
  const isExcused = touched.length > 0 && touched.every((unit) => policy.unchecked.has(unit) || changed.has(unit));
  if (isExcused || others.some((each) => each.kind === 'undecided')) return [];
  if (!last && touched.length === 0) return as(kind, `No gate has run for ${task}.`, rerun);
  const why = `No gate passed: none applies to this change up to the level ${policy.levels.level}.`;
  return as(kind, why, 'Raise the level with --level, or add a gate for these repositories to a pack.');
}
