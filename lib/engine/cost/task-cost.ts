import * as z from 'zod';
import { plain, table } from '@/lib/system/markdown';
import { plural, unique } from '@/lib/system/words';
import type { Total } from './totals';
import {
  addModelTotal,
  hostFigureSchema,
  type ModelTotal,
  modelsSchema,
  sortByCost,
  sumFigures,
  sumOf,
  totalOf,
  totalSchema,
} from './totals';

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
    addModelTotal(summed, model, total);
  const models = sortByCost(summed);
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

type CostFigures = Pick<
  TaskCost,
  'models' | 'total' | 'claude_code' | 'skipped_lines' | 'missing_sessions' | 'generated'
>;

export const UNKNOWN_COST = 'Unknown: no transcript has been counted for this task.';
export const COST_COLUMNS = ['Model', 'Messages', 'Input', 'Output', 'Cache write', 'Cache read', 'Estimate'];

export function formatDollars(usd: number | null): string {
  if (usd === null) return 'unpriced';
  return usd > 0 && usd < 0.005 ? '<$0.01' : usd.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

export const tokensIn = ({ input, output, cache_read, cache_write }: Total): number =>
  input + output + cache_read + cache_write;

/** "at least" where something that was spent is left out. */
export function formatEstimate({ total, missing_sessions }: Pick<CostFigures, 'total' | 'missing_sessions'>): string {
  const isPart = total.usd !== null && (!total.priced || missing_sessions > 0);
  return `${isPart ? 'at least ' : ''}${formatDollars(total.usd)}`;
}

/** The cells under `COST_COLUMNS`: a row for each model, and their sum where there are several. */
export function costRows(figures: CostFigures): string[][] {
  const cells = (each: ModelTotal | Total): string[] => {
    const written = 'cache_write' in each ? each.cache_write : each.cache_write_5m + each.cache_write_1h;
    return [each.messages, each.input, each.output, written, each.cache_read].map((count) =>
      count.toLocaleString('en-US'),
    );
  };
  const rows = Object.entries(figures.models).map(([model, each]) => [model, ...cells(each), formatDollars(each.usd)]);
  return rows.length > 1 ? [...rows, ['Total', ...cells(figures.total), formatEstimate(figures)]] : rows;
}

/** What a reader must know before trusting the figure. */
export function costRemarks({
  models,
  total,
  claude_code,
  skipped_lines,
  missing_sessions,
  generated,
}: CostFigures): string[] {
  const [ours, theirs] = [total.usd, claude_code?.usd];
  const differs = ours !== null && theirs !== undefined && Math.abs(ours - theirs) > Math.max(0.05, theirs * 0.1);
  return [
    generated && 'These figures come from transcripts that the demo generated. No model was called.',
    missing_sessions > 0 && `${plural(missing_sessions, 'session')} held the task and left no transcript to count.`,
    skipped_lines > 0 && `${plural(skipped_lines, 'line')} could not be read, so tokens may be missing.`,
    differs &&
      `Claude Code's own figure, ${formatDollars(theirs)}, differs by more than 10%. A price may be out of date, or the two may cover different work.`,
    ...Object.entries(models).map(([model, { note }]) => note && `${model}: ${note}`),
  ].filter((remark) => typeof remark === 'string');
}

export function describeEstimate(cost: CostFigures & { price_source: string }): string {
  const host = cost.claude_code ? ` Claude Code's own figure: ${formatDollars(cost.claude_code.usd)}.` : '';
  return `Estimate: ${formatEstimate(cost)}, from ${cost.price_source}. It is not a bill.${host}`;
}

export function costMarkdown(cost: TaskCost | null): string[] {
  if (!cost) return [UNKNOWN_COST];
  return [plain(describeEstimate(cost)), ...table(COST_COLUMNS, costRows(cost)), ...costRemarks(cost).map(plain)];
}
