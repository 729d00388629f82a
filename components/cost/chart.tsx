import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import type { TaskCost } from '@/lib/engine/cost/task-cost';
import { formatDollars, formatEstimate, tokensIn } from '@/lib/engine/cost/task-cost';
import { addModelTotal, type ModelTotal, sortByCost, sumOf, TOKEN_KINDS } from '@/lib/engine/cost/totals';
import { hrefs } from '@/lib/text/hrefs';

export type Unit = 'dollars' | 'tokens';

// Written out, because the style sheet keeps only the variables that it sees used.
const COLOURS = ['bg-line-1', 'bg-line-2', 'bg-line-3', 'bg-line-5', 'bg-line-6'];
const OTHERS = 'bg-line-4';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const tokensOf = (total: ModelTotal): number => sumOf(TOKEN_KINDS, (kind) => total[kind]);

export const sizeOf = ({ total }: TaskCost, unit: Unit): number =>
  unit === 'tokens' ? tokensIn(total) : (total.usd ?? 0);

interface Props {
  /** Every task, so that colours and the scale hold from page to page. */
  all: readonly TaskCost[];
  tasks: readonly TaskCost[];
  unit: Unit;
}

/** A bar for each task, divided by model. The figures stand under it too, so colour alone tells nothing. */
export function CostChart({ all, tasks, unit }: Props): ReactNode {
  const summed = new Map<string, ModelTotal>();
  for (const [model, total] of all.flatMap(({ models }) => Object.entries(models))) addModelTotal(summed, model, total);
  const order = Object.keys(sortByCost(summed));
  const colourOf = (model: string): string => COLOURS[order.indexOf(model)] ?? OTHERS;
  const largest = all.reduce((most, cost) => Math.max(most, sizeOf(cost, unit)), 0) || 1;
  return (
    <Card flush>
      <ol aria-label="Cost by task and model" className="divide-y">
        {tasks.map((cost) => {
          const parts = Object.entries(cost.models)
            .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
            .map(([model, total]) => ({
              model,
              size: unit === 'tokens' ? tokensOf(total) : (total.usd ?? 0),
              label: unit === 'tokens' ? compact.format(tokensOf(total)) : formatDollars(total.usd),
            }));
          return (
            <li key={cost.task} className="flex flex-col gap-2 px-4 py-3">
              <div className="flex items-baseline gap-2">
                <span className="wrap-anywhere">
                  <TextLink quiet href={hrefs.task(cost.task, {}, 'cost')}>
                    {cost.task}
                  </TextLink>
                </span>
                {cost.generated && <Badge>Generated</Badge>}
                <span className="ml-auto whitespace-nowrap font-medium tabular-nums">
                  {unit === 'tokens'
                    ? `${cost.missing_sessions > 0 ? 'at least ' : ''}${compact.format(sizeOf(cost, unit))} tokens`
                    : formatEstimate(cost)}
                </span>
              </div>
              <div aria-hidden className="flex h-3 gap-0.5">
                {parts
                  .filter(({ size }) => size > 0)
                  .map(({ model, size }) => (
                    <span
                      key={model}
                      className={`min-w-0.5 rounded-xs ${colourOf(model)}`}
                      style={{ width: `${(size / largest) * 100}%` }}
                    />
                  ))}
              </div>
              <p className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
                {parts.map(({ model, label }) => (
                  <span key={model} className="wrap-anywhere flex items-center gap-1.5">
                    <span className={`size-2 shrink-0 rounded-xs ${colourOf(model)}`} />
                    {model} <span className="text-ink tabular-nums">{label}</span>
                  </span>
                ))}
              </p>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
