import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Drawing } from '@/lib/operations/graph/drawing';
import type { GraphAddress } from './address';
import { layOut } from './layout/layout';
import { pathOf } from './layout/path';
import { COUPLING_DASHES, EDGE_LOOKS } from './looks';
import { UnitBox, UnknownBox, widthFor } from './unit-box';
import { Viewport } from './viewport';

const MARGIN = 44;
/** The drawing shrinks to its frame down to this scale. Below it names cannot be read, so it overflows instead. */
const SMALLEST = 0.78;
const LARGEST = 1.15;
/** The height of the frame, at its tallest. */
const TALLEST = 640;
const PAINT_ORDER = Object.keys(EDGE_LOOKS);
const CAPTION = 'fill-faint font-medium text-[11px]';

function lookOf({ fault, lit }: Drawing['edges'][number], anyChosen: boolean): keyof typeof EDGE_LOOKS {
  if (fault) return fault === 'leak' ? 'leak' : 'fault';
  if (lit) return 'lit';
  return anyChosen ? 'dim' : 'plain';
}

export function GraphDrawing({ drawing, address }: { drawing: Drawing; address: GraphAddress }): ReactNode {
  const { units, unknown, edges } = drawing;
  const nodes = [
    ...units.map(({ name, downstream }) => ({ id: name, width: widthFor(name), last: downstream })),
    ...unknown.map((name) => ({ id: name, width: widthFor(name) })),
  ];
  const layout = layOut(
    nodes,
    edges.map(({ from, to, kind }) => ({ from, to, directed: kind === 'impacts' })),
  );
  const { boxes, dividerX, gridY } = layout;
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  const lines = edges
    .map((edge, index) => ({
      ...edge,
      look: lookOf(edge, address.repo.length > 0),
      path: pathOf(layout.routes[index] ?? []),
    }))
    .sort((a, b) => PAINT_ORDER.indexOf(a.look) - PAINT_ORDER.indexOf(b.look));
  const centre = units.find(({ found }) => found) ?? units.find(({ effect }) => effect === 'changed');
  // Tab walks the units as the eye does: column by column.
  const placed = units
    .flatMap((unit) => {
      const box = boxes.get(unit.name);
      return box ? [{ unit, box }] : [];
    })
    .sort((a, b) => a.box.x - b.box.x || a.box.y - b.box.y);

  return (
    // The view stays where it is for as long as the same units are drawn.
    <Viewport key={JSON.stringify([nodes, address.q])}>
      <svg
        viewBox={`${-MARGIN} ${-MARGIN} ${width} ${height}`}
        aria-label="Repositories and their edges"
        style={{
          minWidth: width * SMALLEST,
          maxWidth: Math.max(width * SMALLEST, Math.min(width * LARGEST, (TALLEST * width) / height)),
        }}
        className="print:min-w-0! m-auto w-full"
      >
        <defs>
          {Object.entries(EDGE_LOOKS).map(([look, colour]) => (
            <marker
              key={look}
              id={`arrow-${look}`}
              markerUnits="userSpaceOnUse"
              markerWidth={8}
              markerHeight={8}
              refX={7}
              refY={4}
              orient="auto"
            >
              <path d="M0.5 0.5 7.5 4 0.5 7.5z" className={clsx('fill-current', colour)} />
            </marker>
          ))}
        </defs>
        {dividerX !== null && (
          <>
            <path d={`M${dividerX} -30V${gridY ? gridY - 36 : layout.height + 20}`} className="stroke-line-strong" />
            <text x={dividerX + 10} y={-20} className={CAPTION}>
              Downstream
            </text>
          </>
        )}
        {gridY !== null && gridY > 0 && (
          <text y={gridY - 14} className={CAPTION}>
            {drawing.centre ? 'No edge to those drawn' : 'Without edges'}
          </text>
        )}
        {lines.map(({ from, to, kind, look, path }) => (
          <path
            key={JSON.stringify([from, to, kind])}
            d={path}
            data-from={from}
            data-to={to}
            strokeWidth={look === 'dim' || look === 'plain' ? 1 : 1.4}
            strokeDasharray={kind === 'couples' ? COUPLING_DASHES : undefined}
            markerEnd={kind === 'impacts' ? `url(#arrow-${look})` : undefined}
            className={clsx('fill-none stroke-current data-traced:stroke-[2.5]', EDGE_LOOKS[look])}
          />
        ))}
        {placed.map(({ unit, box }) => (
          <UnitBox key={unit.name} unit={unit} box={box} address={address} centre={unit === centre} />
        ))}
        {unknown.map((name) => {
          const box = boxes.get(name);
          return box && <UnknownBox key={name} name={name} box={box} />;
        })}
      </svg>
    </Viewport>
  );
}
