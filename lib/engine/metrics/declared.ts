import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { covers, packLabel, readGates, sourceOf } from '@/lib/engine/packs/gates';
import { sourceSchema } from '@/lib/system/problems';
import { keyOf, type SeriesId } from './sample';

export const declaredSchema = z.object({
  gate: z.string(),
  id: z.string(),
  key: z.string(),
  title: z.string(),
  pattern: z.string(),
  unit: z.string(),
  better: z.enum(['lower', 'higher']).nullable(),
  pack: z.string(),
  source: sourceSchema,
});
export type Declared = z.infer<typeof declaredSchema> & { covers(repo: string | null): boolean };

/** Use as `knowledge.part(readDeclared)`. */
export function readDeclared(knowledge: Knowledge): Declared[] {
  const { repos } = knowledge.workspace;
  return knowledge.part(readGates).flatMap((gate) =>
    (gate.entry.measures ?? []).map(({ id, title = id, pattern, unit = '', better = null }) => ({
      ...{ gate: gate.id, id, key: keyOf({ gate: gate.id, metric: id }), title, pattern, unit, better },
      pack: packLabel(gate),
      source: sourceOf(gate, 'measures'),
      covers: (repo: string | null) =>
        gate.entry.per_repo ? repo !== null && repos.has(repo) && covers(gate, repo) : repo === null,
    })),
  );
}

/** The measure that still feeds a series, if any does. */
export const declarationOf = (knowledge: Knowledge, { key, repo }: SeriesId): Declared | undefined =>
  knowledge.part(readDeclared).find((measure) => measure.key === key && measure.covers(repo));
