import { quote } from 'shlex';
import type { PolicyEdit } from '@/lib/engine/policy/policy';
import { digest } from '@/lib/system/names';
import { listOf, unique } from '@/lib/system/words';
import type { VerdictFacts } from './findings';
import { checkName, type Finding } from './findings';
import { unitsOfAttempt } from './results';
import type { Blocker } from './schema';

/** What stands in the way in the policy: it cannot be told, was weakened, or leaves a change unchecked. */
export function policyBlockers(facts: VerdictFacts): Blocker[] {
  const { task, policy } = facts;
  const setup = policy.problems.map(
    ({ message, next, source }, index): Blocker => ({
      id: `setup:${index + 1}`,
      kind: 'setup',
      why: message,
      fix: next,
      link: { source },
      inputs: null,
    }),
  );
  const open = policy.edits.filter(({ isOnBase, acceptance }) => !isOnBase && !acceptance);
  return [
    ...setup,
    ...open.map((edit) => weakenedBlocker(edit, task)),
    ...outdatedBlockers(facts),
    ...undecidedBlockers(facts),
    ...uncheckedBlockers(facts),
    ...originBlockers(facts),
  ];
}

export function weakenedBlocker({ name, what, before, after, source, edits }: PolicyEdit, task: string): Blocker {
  const id = `weakened:${name}`;
  return {
    ...{ id, kind: 'weakened', why: `An edit ${what}.`, edit: { before, after }, link: { source } },
    fix: 'Undo that edit, or have a lead accept it.',
    command: `deck waive ${quote(id)} --task ${quote(task)} --why REASON`,
    inputs: digest(JSON.stringify(edits)),
  };
}

function outdatedBlockers({ policy, inputs }: VerdictFacts): Blocker[] {
  if (policy.outdatedFacts.length === 0) return [];
  const why = `The team has changed ${listOf(policy.outdatedFacts)} in the descriptor, which is behind here.`;
  const command = inputs.change.workspace?.collections.find((each) => each.command)?.command ?? null;
  return [
    {
      id: 'pending:collection',
      kind: 'pending',
      why,
      fix: 'Bring the collection up to date.',
      command,
      link: {},
      inputs: null,
    },
  ];
}

/** Until the question has an answer, nobody knows whether the gate is required. */
function undecidedBlockers({ task, findings }: VerdictFacts): Blocker[] {
  const waiting = findings.filter(({ check, status }) => check.cause === 'undecided' && status === 'skipped');
  const toggleOf = ({ gate, check }: Finding): string =>
    Object.keys(gate.gate.entry.when ?? {}).find((id) => check.reason?.startsWith(`it needs ${id} `)) ?? '';
  return unique(waiting.map(toggleOf)).map((id) => {
    const gates = unique(waiting.filter((finding) => toggleOf(finding) === id).map(({ gate }) => gate.id));
    return {
      ...{ id: `undecided:${id}`, kind: 'undecided', link: { toggle: id }, inputs: digest(gates.join()) },
      why: `Whether ${listOf(gates)} must run depends on ${id}, which is not decided.`,
      fix: `Answer ${id} for this task.`,
      command: `deck toggle set ${id} VALUE --task ${quote(task)}`,
    };
  });
}

/** The units that no required check covers. */
export function uncheckedUnits({ findings, inputs }: Pick<VerdictFacts, 'findings' | 'inputs'>): string[] {
  const required = findings.filter((finding) => finding.required);
  // A `once` gate of a repository's own pack speaks for that repository.
  const covered = new Set(
    required.flatMap(({ gate, check }) => check.repo ?? check.only?.units ?? gate.gate.bound ?? inputs.reach.reached),
  );
  return inputs.reach.reached.filter((unit) => !covered.has(unit));
}

function uncheckedBlockers(facts: VerdictFacts): Blocker[] {
  const { inputs, policy, findings } = facts;
  if (policy.gates.length === 0) return [];
  const isInDoubt = (unit: string): boolean =>
    findings.some(({ check }) => check.repo === unit && check.cause === 'undecided');
  return uncheckedUnits(facts)
    .filter((unit) => inputs.reach.changed.has(unit) && !policy.unchecked.has(unit) && !isInDoubt(unit))
    .map((repo) => ({
      ...{ id: `unchecked:${repo}`, kind: 'unchecked', link: { repo }, inputs: 'unchecked' },
      why: `The task changes ${repo}, and no gate checks it up to the level ${policy.levels.level}.`,
      fix: `Add a gate for ${repo}, or give its entry in the descriptor a reason under "unchecked".`,
    }));
}

function originBlockers({ findings, policy }: VerdictFacts): Blocker[] {
  const local = findings.filter(
    ({ required, outcome }) =>
      required &&
      outcome.state === 'passed' &&
      outcome.attempt.run.origin !== 'ci' &&
      unitsOfAttempt(outcome.attempt).some((unit) => policy.wantsCi.has(unit)),
  );
  if (local.length === 0) return [];
  const why = `The team wants results from CI, and only a laptop has passed ${listOf(local.map(checkName))}.`;
  const fix = 'Push the work, and let the pipeline run "deck ci".';
  return [{ id: 'origin', kind: 'origin', why, fix, link: { toggle: 'evidence_from' }, inputs: digest(why) }];
}
