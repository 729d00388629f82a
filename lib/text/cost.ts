import {
  COST_COLUMNS,
  costRemarks,
  costRows,
  describeEstimate,
  type TaskCost,
  UNKNOWN_COST,
} from '@/lib/engine/cost/task-cost';
import { columns, paint, plain } from './format';

type CostTotals = Omit<TaskCost, 'task' | 'sessions' | 'measured' | 'measured_by'>;

export function renderCost(cost: CostTotals | null): string[] {
  if (!cost) return [`  ${UNKNOWN_COST}`];
  if (cost.total.messages === 0) return ['  No reply falls in this window.'];
  const rows = [COST_COLUMNS, ...costRows(cost)];
  const widthOf = (at: number): number => Math.max(...rows.map((row) => row[at]?.length ?? 0));
  const [head = '', ...body] = columns(
    rows.map((row) => row.map((cell, at) => (at === 0 ? cell : cell.padStart(widthOf(at))))),
    '  ',
  );
  return [
    paint('dim', head),
    ...body,
    `  ${plain(describeEstimate(cost))}`,
    ...costRemarks(cost).map((remark) => `  ${paint('yellow', plain(remark))}`),
  ];
}
