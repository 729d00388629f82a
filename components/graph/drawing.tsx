import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import type { Drawing } from '@/lib/operations/graph/drawing';
import { plural } from '@/lib/system/words';
import type { GraphAddress } from './address';
import { hrefChoosing, hrefToggling } from './address';
import type { Box } from './layout';
import { layOut, pathOf } from './layout';
import { NODE_HEIGHT } from './layout-steps';
import { BOX_STYLES, COUPLING_DASHES, EDGE_STYLES, HALO_STYLE } from './legend';
import { Viewport } from './viewport';

const MARGIN = 44;
/** The drawing shrinks to its frame down to this scale. Below it names cannot be read, so it overflows instead. */
const SMALLEST = 0.78;
const LARGEST = 1.15;
/** The height of the frame, at its tallest. */
const TALLEST = 640;
const PAINT_ORDER = Object.keys(EDGE_STYLES);
const CAPTION = 'fill-faint font-medium text-[11px]';

function edgeStyleOf({ fault, lit }: Drawing['edges'][number], anyChosen: boolean): keyof typeof EDGE_STYLES {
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
      style: edgeStyleOf(edge, address.repo.length > 0),
      path: pathOf(layout.routes[index] ?? []),
    }))
    .sort((a, b) => PAINT_ORDER.indexOf(a.style) - PAINT_ORDER.indexOf(b.style));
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
          {Object.entries(EDGE_STYLES).map(([style, colour]) => (
            <marker
              key={style}
              id={`arrow-${style}`}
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
        {lines.map(({ from, to, kind, style, path }) => (
          <path
            key={JSON.stringify([from, to, kind])}
            d={path}
            data-from={from}
            data-to={to}
            strokeWidth={style === 'dim' || style === 'plain' ? 1 : 1.4}
            strokeDasharray={kind === 'couples' ? COUPLING_DASHES : undefined}
            markerEnd={kind === 'impacts' ? `url(#arrow-${style})` : undefined}
            className={clsx('fill-none stroke-current data-traced:stroke-[2.5]', EDGE_STYLES[style])}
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

type Unit = Drawing['units'][number];

const LONGEST_LABEL = 26;
/** Of the monospaced label, which is why a width can be known without a browser. */
const CHARACTER_WIDTH = 7.2;
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Extended_Pictographic}]/gu;
const TOP = -NODE_HEIGHT / 2;

/** Long names tend to differ at their ends, so the middle goes. */
function labelOf(name: string): string {
  const characters = [...name];
  if (characters.length <= LONGEST_LABEL) return name;
  return `${characters.slice(0, 10).join('')}…${characters.slice(11 - LONGEST_LABEL).join('')}`;
}

function widthFor(name: string): number {
  const label = labelOf(name);
  return Math.max(88, Math.ceil((label.length + (label.match(WIDE)?.length ?? 0)) * CHARACTER_WIDTH) + 28);
}

const isInReach = ({ effect }: Unit): boolean => effect === 'changed' || effect === 'reached';

function describeBox(unit: Unit): string {
  const notes = [
    unit.effect !== 'none' && unit.effect,
    unit.step !== null && `step ${unit.step}`,
    unit.downstream && 'downstream',
    unit.in_cycle && 'in a cycle',
    unit.in_scope && 'in the scope',
    unit.in_scope === false && isInReach(unit) && 'outside the scope',
  ];
  return [unit.name, ...notes.filter(Boolean)].join(', ');
}

function boxStyleOf(unit: Unit): keyof typeof BOX_STYLES {
  if (unit.effect === 'reached' && unit.in_scope === false) return 'outside';
  return unit.effect === 'none' ? 'plain' : unit.effect;
}

interface UnitBoxProps {
  unit: Unit;
  box: Box;
  address: GraphAddress;
  centre: boolean;
}

function UnitBox({ unit, box, address, centre }: UnitBoxProps): ReactNode {
  const { name, effect } = unit;
  const { width } = box;
  const anyChosen = address.repo.length > 0;
  const radius = unit.downstream ? NODE_HEIGHT / 2 : 7;
  const resting = anyChosen && effect === 'none' ? 'fill-faint' : 'fill-ink';
  const hidden = unit.hidden_before + unit.hidden_after;
  return (
    <g
      transform={`translate(${box.x} ${box.y})`}
      data-unit={name}
      data-centre={centre ? '' : undefined}
      className="group/unit"
    >
      {unit.in_scope && (
        <rect x={-6} y={TOP - 6} width={width + 12} height={NODE_HEIGHT + 12} rx={radius + 5} className={HALO_STYLE} />
      )}
      <Link
        href={effect === 'changed' ? hrefToggling(address, name) : hrefChoosing(address, [name])}
        scroll={false}
        aria-label={describeBox(unit)}
        className="group/link outline-none"
      >
        <title>{unit.role ? `${name}: ${unit.role}` : name}</title>
        <rect
          x={-3}
          y={TOP - 3}
          width={width + 6}
          height={NODE_HEIGHT + 6}
          rx={radius + 3}
          strokeWidth={2}
          className={clsx('fill-none group-focus-visible/link:stroke-accent', unit.found && 'stroke-ink')}
        />
        <rect
          y={TOP}
          width={width}
          height={NODE_HEIGHT}
          rx={radius}
          className={clsx(BOX_STYLES[boxStyleOf(unit)], 'group-hover/link:stroke-accent')}
        />
        <text
          x={width / 2}
          y={4}
          textAnchor="middle"
          className={clsx('font-mono text-[12px]', effect === 'changed' ? 'fill-on-accent font-semibold' : resting)}
        >
          {labelOf(name)}
        </text>
        {isInReach(unit) && <Step step={unit.step} />}
      </Link>
      {hidden > 0 && (
        <g transform={`translate(${width - 20} ${-TOP - 1})`}>
          <title>{`Not drawn: ${plural(unit.hidden_before, 'line')} in, ${unit.hidden_after} out`}</title>
          <rect x={-15} y={-6.5} width={30} height={13} rx={6.5} className="fill-subtle stroke-line-strong" />
          <text y={3.5} textAnchor="middle" className="fill-muted text-[10px]">{`+${hidden}`}</text>
        </g>
      )}
      {anyChosen && effect !== 'changed' && (
        <Link
          href={hrefToggling(address, name)}
          scroll={false}
          aria-label={`Add ${name} to the change`}
          className="opacity-0 pointer-coarse:hidden focus-visible:opacity-100 group-hover/unit:opacity-100"
        >
          <title>Add to the change</title>
          <circle cx={width - 4} cy={TOP + 1} r={9} className="fill-surface stroke-accent" />
          <path
            d={`M${width - 8} ${TOP + 1}h8m-4 -4v8`}
            strokeWidth={1.5}
            strokeLinecap="round"
            className="stroke-accent"
          />
        </Link>
      )}
    </g>
  );
}

/** A unit in a cycle has no place in the order. */
function Step({ step }: { step: number | null }): ReactNode {
  const text = String(step ?? '?');
  const width = 11 + text.length * 7;
  return (
    <g transform={`translate(-5 ${TOP - 8})`}>
      <rect
        width={width}
        height={18}
        rx={9}
        strokeWidth={2}
        className={clsx('stroke-canvas', step === null ? 'fill-bad' : 'fill-ink')}
      />
      <text
        x={width / 2}
        y={12.75}
        textAnchor="middle"
        className="fill-surface font-semibold text-[10.5px] tracking-wider"
      >
        {text}
      </text>
    </g>
  );
}

function UnknownBox({ name, box }: { name: string; box: Box }): ReactNode {
  return (
    <g transform={`translate(${box.x} ${box.y})`} data-unit={name}>
      <title>{`${name} is not in the registry`}</title>
      <rect y={TOP} width={box.width} height={NODE_HEIGHT} rx={7} className={BOX_STYLES.unknown} />
      <text x={box.width / 2} y={4} textAnchor="middle" className="fill-bad font-mono text-[12px]">
        {labelOf(name)}
      </text>
    </g>
  );
}
