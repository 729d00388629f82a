import * as z from 'zod';
import { unique } from '@/lib/system/words';
import { hostFigureSchema, sumFigures } from './host-samples';
import { addTo, inOrder, type ModelTotal, modelsSchema, sumOf, totalOf, totalSchema } from './totals';

/** What one session spent on one task. It holds no text of the transcript. */
export const sessionCostSchema = z.object({
  session: z.string().min(1).max(255),
  measured: z.iso.datetime({ precision: 3 }),
  /** Null when its transcript was not found. */
  models: modelsSchema.nullable(),
  claude_code: hostFigureSchema.nullable(),
  price_source: z.string(),
  skipped_lines: z.int().min(0),
  generated: z.boolean(),
});
export type SessionCost = z.infer<typeof sessionCostSchema>;

export const taskCostSchema = z.object({
  task: z.string(),
  models: modelsSchema,
  total: totalSchema,
  /** The host's own figure. Null unless each session has one. */
  claude_code: hostFigureSchema.nullable(),
  price_source: z.string(),
  sessions: z.number(),
  /** Sessions that held the task and whose transcripts were not found. */
  missing_sessions: z.number(),
  skipped_lines: z.number(),
  /** From transcripts that the demo made up. */
  generated: z.boolean(),
  measured: z.string(),
  measured_by: z.array(z.string()),
});
export type TaskCost = z.infer<typeof taskCostSchema>;

/** Null, which is unknown, until a reply has been counted. */
export function costOfTask(task: string, rows: readonly { actor: string; cost: SessionCost }[]): TaskCost | null {
  const all = rows.map(({ cost }) => cost);
  const counted = all.filter(({ models }) => Object.keys(models ?? {}).length > 0);
  if (counted.length === 0) return null;
  const summed = new Map<string, ModelTotal>();
  for (const [model, total] of counted.flatMap(({ models }) => Object.entries(models ?? {})))
    addTo(summed, model, total);
  const models = inOrder(summed);
  return {
    task,
    models,
    total: totalOf(models),
    claude_code: sumFigures(counted.map(({ claude_code }) => claude_code)),
    price_source: unique(counted.map(({ price_source }) => price_source)).join('; '),
    sessions: counted.length,
    missing_sessions: all.filter((each) => each.models === null).length,
    skipped_lines: sumOf(all, ({ skipped_lines }) => skipped_lines),
    generated: counted.some(({ generated }) => generated),
    measured:
      all
        .map(({ measured }) => measured)
        .sort()
        .at(-1) ?? '',
    measured_by: unique(rows.map(({ actor }) => actor)),
  };
}
