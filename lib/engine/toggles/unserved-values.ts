import type { Gate } from '@/lib/engine/packs/gates';
import { togglesOf } from '@/lib/engine/packs/gates';
import { ASK, type Toggle } from '@/lib/engine/packs/toggles';
import { unique } from '@/lib/system/words';
import { canonical } from './values';

const IDLE = ['off', 'none', 'false'];

/** The values that a gate's `when` waits for; null when it does not name the toggle. */
export function wantedBy({ entry: { when = {} } }: Gate, toggle: Toggle): string[] | null {
  return Object.hasOwn(when, toggle.id) ? (when[toggle.id] ?? []).map((value) => canonical(toggle, value)) : null;
}

/**
 * The values that were left without a command while their neighbours have one.
 * A lone condition is a switch and leaves nothing out, unless the toggle says through `idle_values` that the rest act.
 */
export function unservedValues(toggle: Toggle, values: readonly string[], gates: readonly Gate[]): string[] {
  // Dynamic values differ among machines, and the ladder serves every level.
  if (toggle.values_from || toggle.id === 'gate_level') return [];
  const conditions = gates.filter((gate) => togglesOf(gate).includes(toggle.id)).map((gate) => wantedBy(gate, toggle));
  // A command that reads the value serves every one.
  if (conditions.includes(null)) return [];
  const kinds = unique(conditions.map((wanted) => wanted?.toSorted().join())).length;
  if (kinds < (toggle.idle_values ? 1 : 2)) return [];
  const settled = [ASK, ...conditions.flat(), ...(toggle.idle_values ?? IDLE).map((value) => canonical(toggle, value))];
  return values.filter((value) => !settled.includes(value));
}
