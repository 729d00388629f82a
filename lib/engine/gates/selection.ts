import { unknownName } from '@/lib/system/nearest';
import { maskText } from '@/lib/system/secrets';
import { unique } from '@/lib/system/words';
import { type GatePlan, type PlannedCheck, skipped, withChecks } from './plan';

type Skip = ReturnType<typeof skipped>;

/** Skips the checks for which `leaveOut` gives a reason. */
export function narrowPlan(
  plans: readonly GatePlan[],
  leaveOut: (check: PlannedCheck, plan: GatePlan) => Skip | null,
): GatePlan[] {
  return plans.map((plan) =>
    withChecks(
      plan,
      plan.checks.map((check) => (check.status === 'skipped' ? check : { ...check, ...leaveOut(check, plan) })),
    ),
  );
}

/** For `--only`. */
export function onlyGates(plans: readonly GatePlan[], ids: readonly string[]): GatePlan[] {
  const known = unique(plans.map(({ id }) => id));
  for (const id of ids) if (!known.includes(id)) throw unknownName('gate', id, known);
  return narrowPlan(plans, (_, { id }) =>
    ids.includes(id) ? null : skipped('unselected', 'it was not chosen with --only'),
  );
}

/** The plan as it may be shown and stored: a command can hold a secret that came in through a toggle. */
export function maskPlan(plans: readonly GatePlan[], secrets: readonly string[]): GatePlan[] {
  const mask = (text: string | null): string | null => text && maskText(text, secrets);
  return plans.map((plan) => ({
    ...plan,
    reason: mask(plan.reason),
    checks: plan.checks.map((check) => ({
      ...check,
      command: mask(check.command),
      reason: mask(check.reason),
      next: mask(check.next),
    })),
  }));
}
