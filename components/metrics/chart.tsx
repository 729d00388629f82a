'use client';

import clsx from 'clsx';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { ChartLayout, ChartLine } from './chart-layout';
import { LineKey } from './line-key';

type Mark = ChartLine['marks'][number];

const GAP_SHAPE = 'M-3.5-3.5l7 7m0-7l-7 7';

const nearest = <T,>(items: readonly T[], distance: (item: T) => number): T | undefined =>
  items.toSorted((a, b) => distance(a) - distance(b))[0];

/** Whole without a script, which adds the read-out and the arrow keys. */
export function Chart({ layout }: { layout: ChartLayout }): ReactNode {
  const { label, axis, ticks, runs, lines, slide, dense } = layout;
  const plot = useRef<HTMLDivElement>(null);
  const [run, setRun] = useState<number | null>(null);
  const [scripted, setScripted] = useState(false);
  useEffect(() => setScripted(true), []);
  const active = run === null ? undefined : runs[run];
  const entry = lines.find(({ marks }) => marks.length > 0)?.marks.at(-1);

  function point({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const closest = nearest(runs, ({ x }) => Math.abs(x - ((clientX - left) / width) * 100));
    setRun(closest ? runs.indexOf(closest) : null);
  }

  function move(event: KeyboardEvent, line: ChartLine, mark: Mark): void {
    if (event.key === 'Escape') setRun(null);
    const along = line.marks.indexOf(mark);
    const others = lines.filter(({ marks }) => marks.length > 0);
    const beside = (step: number): [ChartLine, Mark | undefined] => {
      const other = others.at((others.indexOf(line) + step) % others.length) ?? line;
      return [other, nearest(other.marks, (each) => Math.abs(each.run - mark.run))];
    };
    const targets: Record<string, [ChartLine, Mark | undefined]> = {
      ArrowLeft: [line, line.marks[along - 1]],
      ArrowRight: [line, line.marks[along + 1]],
      Home: [line, line.marks[0]],
      End: [line, line.marks.at(-1)],
      ArrowUp: beside(-1),
      ArrowDown: beside(1),
    };
    const [toLine, toMark] = targets[event.key] ?? [];
    if (!toLine || event.altKey || event.metaKey) return;
    event.preventDefault();
    plot.current?.querySelector<SVGElement>(`[data-mark="${lines.indexOf(toLine)} ${toMark?.run}"]`)?.focus();
  }

  return (
    <figure aria-label={label} className="flex flex-col gap-1">
      <figcaption className="font-medium text-muted text-xs">{axis}</figcaption>
      <div
        ref={plot}
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setRun(null)}
        className="relative mr-3 mb-10 ml-11 h-64 sm:h-80"
      >
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: the figure names it, and a title would be a tooltip over all of it */}
        <svg className="size-full overflow-visible fill-faint text-xs tabular-nums">
          {slide && (
            <rect x={`${slide.from}%`} width={`${slide.to - slide.from}%`} height="100%" className="fill-warn/8" />
          )}
          {ticks.map(({ y, label }) => (
            <g key={y}>
              <line x2="100%" y1={`${y}%`} y2={`${y}%`} className="stroke-line" />
              <text x={-8} y={`${y}%`} dy="0.32em" textAnchor="end">
                {label}
              </text>
            </g>
          ))}
          <line x2="100%" y1="100%" y2="100%" className="stroke-line-strong" />
          {runs.map(
            ({ x, task, day, labelled }) =>
              labelled && (
                <text key={x} y="100%" textAnchor="middle" className={clsx(labelled === 'wide' && 'max-lg:hidden')}>
                  <tspan x={`${x}%`} dy={20} className="fill-muted">
                    {task.length > 11 ? `${task.slice(0, 10)}…` : task || '–'}
                  </tspan>
                  <tspan x={`${x}%`} dy={15}>
                    {day}
                  </tspan>
                </text>
              ),
          )}
          {active && <line x1={`${active.x}%`} x2={`${active.x}%`} y2="100%" className="stroke-line-strong" />}
          <svg aria-hidden="true" viewBox="0 0 100 100" preserveAspectRatio="none" fill="none" strokeLinejoin="round">
            {lines.map(({ name, path, colour }) => (
              <path
                key={name}
                data-line={name}
                d={path}
                stroke={colour}
                strokeWidth={2}
                vectorEffect="non-scaling-stroke"
              />
            ))}
          </svg>
          {lines.toReversed().map((line) =>
            line.marks.map((mark) => {
              const { x, task, time } = runs[mark.run] ?? {};
              const words = `${line.name}, ${task}: ${mark.text}${mark.failed ? ', the gate failed' : ''}, ${time}`;
              const isHollow = mark.y === null || mark.failed;
              return (
                <svg
                  key={`${line.name} ${mark.run}`}
                  role="none"
                  x={`${x}%`}
                  y={`${mark.y ?? 100}%`}
                  overflow="visible"
                >
                  <a
                    href={mark.href ?? undefined}
                    role={mark.href ? undefined : 'img'}
                    aria-label={words}
                    data-mark={`${lines.indexOf(line)} ${mark.run}`}
                    tabIndex={mark === entry ? 0 : -1}
                    onFocus={() => setRun(mark.run)}
                    onBlur={() => setRun(null)}
                    onKeyDown={(event) => move(event, line, mark)}
                    className="group outline-none"
                  >
                    {!scripted && <title>{words}</title>}
                    <circle
                      r={dense ? 6 : 11}
                      strokeWidth={2}
                      className="fill-transparent group-focus-visible:stroke-accent"
                    />
                    <path
                      d={mark.y === null ? GAP_SHAPE : line.shape}
                      fill={isHollow ? 'var(--color-surface)' : line.colour}
                      stroke={isHollow ? line.colour : undefined}
                      strokeWidth={1.75}
                      transform={mark.run === run ? 'scale(1.3)' : dense && !isHollow ? 'scale(0.5)' : undefined}
                    />
                  </a>
                </svg>
              );
            }),
          )}
        </svg>
        {slide && (
          <p
            style={slide.from < 30 ? { left: `${slide.from}%` } : { right: `${100 - slide.to}%` }}
            className="pointer-events-none absolute top-0.5 max-w-[93%] px-1.5 font-medium text-warn text-xs"
          >
            {slide.label}
          </p>
        )}
        {active && run !== null && <ReadOut at={active} run={run} lines={lines} />}
      </div>
    </figure>
  );
}

function ReadOut({ at, run, lines }: { at: ChartLayout['runs'][number]; run: number; lines: ChartLine[] }): ReactNode {
  const side = at.x > 50 ? { right: `calc(${100 - at.x}% + 14px)` } : { left: `calc(${at.x}% + 14px)` };
  return (
    <div
      role="tooltip"
      style={side}
      className="pointer-events-none absolute bottom-3 w-max max-w-40 rounded-lg border bg-surface px-3 py-2 text-xs shadow-md sm:max-w-72"
    >
      <p className="truncate font-semibold text-sm">{at.task}</p>
      <p className="mb-1 text-faint">{at.time}</p>
      {lines.map(({ name, colour, shape, marks }) => {
        const mark = marks.find((each) => each.run === run);
        return (
          mark && (
            <p key={name} className="flex items-center gap-1.5 py-px">
              <LineKey colour={colour} shape={shape} />
              <span className="mr-auto truncate pr-3 text-muted">{name}</span>{' '}
              <span className="font-medium tabular-nums">{mark.text}</span>
              {mark.failed && <span className="text-bad">failed</span>}
            </p>
          )
        );
      })}
    </div>
  );
}
