import { plain, table } from '@/lib/system/markdown';
import { plural } from '@/lib/system/words';
import type { TaskCost } from './record';
import type { ModelTotal, Total } from './totals';

type Spent = Pick<TaskCost, 'models' | 'total' | 'claude_code' | 'skipped_lines' | 'missing_sessions' | 'generated'>;

export const UNKNOWN_COST = 'Unknown: no transcript has been counted for this task.';
export const COST_HEADS = ['Model', 'Messages', 'Input', 'Output', 'Cache write', 'Cache read', 'Estimate'];

export function dollars(usd: number | null): string {
  if (usd === null) return 'unpriced';
  return usd > 0 && usd < 0.005 ? '<$0.01' : usd.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

export const tokensIn = ({ input, output, cache_read, cache_write }: Total): number =>
  input + output + cache_read + cache_write;

/** "at least" where something that was spent is left out. */
export function estimateOf({ total, missing_sessions }: Pick<Spent, 'total' | 'missing_sessions'>): string {
  const isPart = total.usd !== null && (!total.priced || missing_sessions > 0);
  return `${isPart ? 'at least ' : ''}${dollars(total.usd)}`;
}

/** The cells under `COST_HEADS`: a row for each model, and their sum where there are several. */
export function costRows(spent: Spent): string[][] {
  const cells = (each: ModelTotal | Total): string[] => {
    const written = 'cache_write' in each ? each.cache_write : each.cache_write_5m + each.cache_write_1h;
    return [each.messages, each.input, each.output, written, each.cache_read].map((count) =>
      count.toLocaleString('en-US'),
    );
  };
  const rows = Object.entries(spent.models).map(([model, each]) => [model, ...cells(each), dollars(each.usd)]);
  return rows.length > 1 ? [...rows, ['Total', ...cells(spent.total), estimateOf(spent)]] : rows;
}

/** What a reader must know before trusting the figure. */
export function costRemarks({
  models,
  total,
  claude_code,
  skipped_lines,
  missing_sessions,
  generated,
}: Spent): string[] {
  const [ours, theirs] = [total.usd, claude_code?.usd];
  const differs = ours !== null && theirs !== undefined && Math.abs(ours - theirs) > Math.max(0.05, theirs * 0.1);
  return [
    generated && 'These figures come from transcripts that the demo generated. No model was called.',
    missing_sessions > 0 && `${plural(missing_sessions, 'session')} held the task and left no transcript to count.`,
    skipped_lines > 0 && `${plural(skipped_lines, 'line')} could not be read, so tokens may be missing.`,
    differs &&
      `Claude Code's own figure, ${dollars(theirs)}, differs by more than 10%. A price may be out of date, or the two may cover different work.`,
    ...Object.entries(models).map(([model, { note }]) => note && `${model}: ${note}`),
  ].filter((remark) => typeof remark === 'string');
}

export function describeEstimate(cost: Spent & { price_source: string }): string {
  const host = cost.claude_code ? ` Claude Code's own figure: ${dollars(cost.claude_code.usd)}.` : '';
  return `Estimate: ${estimateOf(cost)}, from ${cost.price_source}. It is not a bill.${host}`;
}

export function costMarkdown(cost: TaskCost | null): string[] {
  if (!cost) return [UNKNOWN_COST];
  return [plain(describeEstimate(cost)), ...table(COST_HEADS, costRows(cost)), ...costRemarks(cost).map(plain)];
}
