import type { ReactNode } from 'react';
import type { Drawing } from '@/lib/operations/graph/drawing';

/** The strokes and fills of the drawing, which the legend repeats. */
export const BOX_STYLES = {
  plain: 'fill-surface stroke-line-strong',
  changed: 'fill-accent stroke-accent',
  reached: 'fill-accent-soft stroke-accent',
  coupled: 'fill-surface stroke-accent [stroke-dasharray:4_3]',
  outside: 'fill-warn-soft stroke-warn',
  unknown: 'fill-bad-soft stroke-bad [stroke-dasharray:4_3]',
};

export const HALO_STYLE = 'fill-ink/12 stroke-ink/30';

/** In the order they are painted, so that what matters lies on top. */
export const EDGE_STYLES = {
  dim: 'text-line-strong',
  plain: 'text-faint',
  lit: 'text-accent',
  leak: 'text-warn',
  fault: 'text-bad',
};

export const COUPLING_DASHES = '4 4';

const box = (style: string, radius = 3): ReactNode => (
  <rect x={1.5} y={1.5} width={19} height={11} rx={radius} className={style} />
);
const arrow = (style: string): ReactNode => (
  <path d="M1 7h19m-4 -3 4 3-4 3" strokeWidth={1.3} className={`fill-none stroke-current ${style}`} />
);

/** Explains only what this drawing holds. */
export function Legend({ drawing: { units, edges, unknown } }: { drawing: Drawing }): ReactNode {
  const entries = [
    { label: 'Changed', shape: box(BOX_STYLES.changed), shown: units.some(({ effect }) => effect === 'changed') },
    {
      label: 'Reached, numbered in order',
      shape: box(BOX_STYLES.reached),
      shown: units.some(({ effect }) => effect === 'reached'),
    },
    { label: 'Impacts', shape: arrow(EDGE_STYLES.plain), shown: edges.some(({ kind }) => kind === 'impacts') },
    {
      label: 'Coupled, in no order',
      shape: <path d="M1 7h20" strokeWidth={1.3} strokeDasharray={COUPLING_DASHES} className="stroke-faint" />,
      shown: edges.some(({ kind }) => kind === 'couples'),
    },
    {
      label: 'Downstream',
      shape: box('fill-surface stroke-faint', 5.5),
      shown: units.some(({ downstream }) => downstream),
    },
    { label: 'In the scope', shape: box(HALO_STYLE), shown: units.some(({ in_scope }) => in_scope) },
    { label: 'Leaves the scope', shape: arrow(EDGE_STYLES.leak), shown: edges.some(({ fault }) => fault === 'leak') },
    {
      label: 'Reached outside the scope',
      shape: box(BOX_STYLES.outside),
      shown: units.some(({ effect, in_scope }) => effect === 'reached' && in_scope === false),
    },
    { label: 'Cycle', shape: arrow(EDGE_STYLES.fault), shown: edges.some(({ fault }) => fault === 'cycle') },
    { label: 'Not in the registry', shape: box(BOX_STYLES.unknown), shown: unknown.length > 0 },
    { label: 'Search match', shape: box('fill-surface stroke-2 stroke-ink'), shown: units.some(({ found }) => found) },
    {
      label: 'Lines not drawn',
      shape: (
        <text x={11} y={11} textAnchor="middle" className="fill-muted text-[11px]">
          +n
        </text>
      ),
      shown: units.some((unit) => unit.hidden_before + unit.hidden_after > 0),
    },
  ].filter(({ shown }) => shown);
  if (entries.length === 0) return null;
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 border-t px-3.5 py-2 text-muted text-xs">
      {entries.map(({ label, shape }) => (
        <li key={label} className="flex items-center gap-1.5">
          <svg width={22} height={14} aria-hidden="true">
            {shape}
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
