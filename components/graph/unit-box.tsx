import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import type { Drawing } from '@/lib/operations/graph/drawing';
import { plural } from '@/lib/system/words';
import { choosing, type GraphAddress, toggling } from './address';
import type { Box } from './layout/layout';
import { NODE_HEIGHT } from './layout/model';
import { BOX_LOOKS, HALO_LOOK } from './looks';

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

export function widthFor(name: string): number {
  const label = labelOf(name);
  return Math.max(88, Math.ceil((label.length + (label.match(WIDE)?.length ?? 0)) * CHARACTER_WIDTH) + 28);
}

const isInReach = ({ effect }: Unit): boolean => effect === 'changed' || effect === 'reached';

function describe(unit: Unit): string {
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

function lookOf(unit: Unit): keyof typeof BOX_LOOKS {
  if (unit.effect === 'reached' && unit.in_scope === false) return 'outside';
  return unit.effect === 'none' ? 'plain' : unit.effect;
}

export function UnitBox({
  unit,
  box,
  address,
  centre,
}: {
  unit: Unit;
  box: Box;
  address: GraphAddress;
  centre: boolean;
}): ReactNode {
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
        <rect x={-6} y={TOP - 6} width={width + 12} height={NODE_HEIGHT + 12} rx={radius + 5} className={HALO_LOOK} />
      )}
      <Link
        href={effect === 'changed' ? toggling(address, name) : choosing(address, [name])}
        scroll={false}
        aria-label={describe(unit)}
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
          className={clsx(BOX_LOOKS[lookOf(unit)], 'group-hover/link:stroke-accent')}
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
          href={toggling(address, name)}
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

export function UnknownBox({ name, box }: { name: string; box: Box }): ReactNode {
  return (
    <g transform={`translate(${box.x} ${box.y})`} data-unit={name}>
      <title>{`${name} is not in the registry`}</title>
      <rect y={TOP} width={box.width} height={NODE_HEIGHT} rx={7} className={BOX_LOOKS.unknown} />
      <text x={box.width / 2} y={4} textAnchor="middle" className="fill-bad font-mono text-[12px]">
        {labelOf(name)}
      </text>
    </g>
  );
}
