import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, mergeGates, packLabel, sourceOf, togglesOf } from '@/lib/engine/packs/gates';
import { type Catalog, ladderOf, type Toggle } from '@/lib/engine/packs/toggles';
import { unservedValues, wantedBy } from '@/lib/engine/toggles/served';
import { valuesOf } from '@/lib/engine/toggles/values';
import { isDeckError } from '@/lib/system/errors';
import { problemSchema, sourceSchema } from '@/lib/system/problems';

export const dependentsSchema = z.object({
  /** Null when the gates cannot be read; `gates_problem` then says why. */
  gates: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        pack: z.string(),
        source: sourceSchema,
        /** As declared. */
        command: z.string(),
        /** The values under which it applies; null when it applies under any, and its command reads the value. */
        values: z.array(z.string()).nullable(),
      }),
    )
    .nullable(),
  gates_problem: problemSchema.nullable(),
  /** The values that no gate serves, while others are served. */
  unserved: z.array(z.string()),
});

/** The gates that a toggle switches or feeds. Every gate depends on `gate_level`, by its rung. */
export function dependentsOf(knowledge: Knowledge, catalog: Catalog, toggle: Toggle): z.infer<typeof dependentsSchema> {
  try {
    const all = knowledge.part(mergeGates).gates;
    const ladder = toggle.id === 'gate_level' ? ladderOf(catalog) : null;
    const gates = all
      .filter((gate) => ladder || togglesOf(gate).includes(toggle.id))
      .map((gate) => {
        const wanted = wantedBy(gate, toggle);
        const rung = ladder?.indexOf(gate.entry.from_level ?? ladder[0] ?? '') ?? -1;
        const reached = ladder?.filter((level, at) => rung >= 0 && at >= rung && (wanted?.includes(level) ?? true));
        const { id, entry } = gate;
        const declared = { pack: packLabel(gate), source: sourceOf(gate), command: commandOf(gate) };
        return { id, title: entry.title ?? id, ...declared, values: reached ?? wanted };
      });
    const unserved = unservedValues(toggle, valuesOf(toggle, catalog, knowledge.workspace) ?? [], all);
    return { gates, gates_problem: null, unserved };
  } catch (error) {
    if (!isDeckError(error)) throw error;
    return {
      gates: null,
      gates_problem: { message: error.message, next: error.next, source: error.source },
      unserved: [],
    };
  }
}
