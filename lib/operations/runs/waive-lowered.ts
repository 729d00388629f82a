import type { Db } from '@/db/open';
import { addWaiver } from '@/db/queries/waivers';
import { decisionOf } from '@/lib/engine/bundles/build';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import type { RunStart } from '@/lib/engine/runs/records';
import { leftOutByLevel } from '@/lib/engine/verdict/check-blockers';
import type { Context } from '@/lib/operations/context';
import { MAY } from '@/lib/operations/roles';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';
import { collectProblem } from '@/lib/system/problems';

/** A lead who gives a reason for a lower level has thereby waived the checks that it leaves out, down to the team's floor. */
export function waiveLowered(db: Db, { knowledge, actor }: Context, run: RunStart | undefined): void {
  if (!run?.waives || !run.why || !MAY.decide.some((role) => role === actor.role)) return;
  const { task, why } = run;
  collectProblem(knowledge.warnings, () => {
    const facts = gatherFacts(knowledge, recordsOfTask(db, knowledge, task));
    const { waived } = decisionOf(facts);
    const left = leftOutByLevel(facts.findings).filter(({ check }) => !waived.has(check.key));
    for (const { check } of facts.last?.id === run.id ? left : []) {
      const inputs = `${facts.inputs.difference()}.${check.definition}`;
      addWaiver(db, { task, blocker: `lowered:${check.key}`, inputs, edits: null, reason: why, actor: actor.name });
    }
  });
}
