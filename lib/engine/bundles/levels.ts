import type { Verdict } from '@/lib/engine/verdict/schema';
import type { Facts } from './facts';

/** Set when the task's last run was at a level below the team's. */
export function loweredLevel(facts: Facts): Verdict['lowered'] {
  const { shortfall } = facts.policy;
  if (!shortfall) return null;
  const { level, wanted } = shortfall;
  const reason = reasonForLevel(facts, level);
  const text = `The level is ${level}, below the team's ${wanted.value}. ${reason ? `Reason: ${reason}` : 'No reason was given.'}`;
  return { level, team_level: wanted.value, reason, text };
}

/** A reason lasts while the level does: from `--why` on any run since the level last changed, or from the toggle. */
function reasonForLevel({ runs, last, toggles, reach }: Facts, level: string): string | null {
  const atThisLevel = runs.slice(runs.findLastIndex((run) => run.level !== last?.level) + 1);
  const settings = [...reach.reached, null].map((repo) => toggles.find('gate_level', repo));
  return (
    atThisLevel.findLast(({ why }) => why)?.why ?? settings.find((setting) => setting?.value === level)?.reason ?? null
  );
}
