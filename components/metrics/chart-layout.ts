import { scaleLinear } from 'd3-scale';
import {
  line,
  symbol,
  symbolCircle,
  symbolCross,
  symbolDiamond,
  symbolSquare,
  symbolStar,
  symbolTriangle,
} from 'd3-shape';
import { exactTime } from '@/components/ui/time-words';
import type { Point } from '@/lib/engine/metrics/sample';
import { formatValue } from '@/lib/engine/metrics/sample';
import type { MetricChart } from '@/lib/operations/metrics/show';
import { unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

const SHAPES = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolCross, symbolStar];
const LABELLED_RUNS = 7;
const LABELLED_ON_A_PHONE = 3;

/** Every `x` and `y` is a percentage of the plot, so that the server can draw it for any width. */
export interface ChartLayout {
  label: string;
  axis: string;
  ticks: { y: number; label: string }[];
  runs: { x: number; task: string; time: string; day: string; labelled: 'always' | 'wide' | null }[];
  lines: ChartLine[];
  /** The steepest slide among the lines, where its start is in range. */
  slide: { from: number; to: number; label: string } | null;
  dense: boolean;
}

export interface ChartLine {
  name: string;
  colour: string;
  shape: string;
  path: string;
  /** `y` is null at a gap. `href` is null for a run that is not in these records. */
  marks: { run: number; y: number | null; text: string; failed: boolean; href: string | null }[];
}

export const lineName = (repo: string | null): string => repo ?? 'all together';

export const lineStyle = (index: number): Pick<ChartLine, 'colour' | 'shape'> => ({
  colour: `var(--color-line-${(index % SHAPES.length) + 1})`,
  shape: symbol(SHAPES[index % SHAPES.length], 52).digits(1)() ?? '',
});

export const runHref = ({ run, check }: Point, runsHere: readonly string[]): string | null =>
  run && runsHere.includes(run) ? hrefs.run(run, { check }, 'log') : null;

/** Runs stand evenly apart, since they come in bursts that a time scale would pile up. */
export function layOutChart({ key, measure, series, runs, runs_here }: MetricChart): ChartLayout {
  const points = runs.flat();
  const values = points.flatMap(({ value }) => value ?? []);
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const room = low === high ? Math.abs(low) / 20 || 1 : 0;
  const y = scaleLinear([low - room, high + room], [92, 10]).nice(5);
  const x = scaleLinear([0, runs.length - 1], runs.length > 30 ? [1.5, 98.5] : [7, 93]);
  const round = (value: number): number => Math.round(value * 100) / 100;
  const units = unique(points.map(({ unit }) => unit).filter(Boolean));
  const title = measure?.title ?? key;
  const drawn = series.filter((each) => each.drawn);

  const lines = drawn.map(({ repo }, index): ChartLine => {
    const marks = runs.flatMap((ofRun, run) =>
      ofRun
        .filter((point) => point.repo === repo)
        .map((point) => ({
          run,
          y: point.value === null ? null : round(y(point.value)),
          text: point.value === null ? 'no value' : formatValue(point.value, point.unit),
          failed: point.gate_status === 'failed',
          href: runHref(point, runs_here),
        })),
    );
    const draw = line<ChartLine['marks'][number]>(
      (mark) => x(mark.run),
      (mark) => mark.y ?? 0,
    );
    const path = draw.defined((mark) => mark.y !== null).digits(2)(marks) ?? '';
    return { name: lineName(repo), ...lineStyle(index), path, marks };
  });

  const step = Math.ceil(runs.length / LABELLED_RUNS);
  return {
    label: `${title}, by run`,
    axis: units.length > 0 ? `${title} (${units.join(', ')})` : title,
    ticks: y
      .ticks(5)
      .map((tick) => ({ y: round(y(tick)), label: y.tickFormat(5, high >= 1e5 ? '~s' : undefined)(tick) })),
    runs: runs.map(([first], index) => {
      const at = new Date(first?.at ?? 0);
      const back = (runs.length - 1 - index) / step;
      return {
        x: round(x(index)),
        task: first?.task ?? '',
        time: exactTime(at),
        day: at.toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' }),
        labelled: !Number.isInteger(back)
          ? null
          : back % Math.ceil(runs.length / step / LABELLED_ON_A_PHONE) === 0
            ? 'always'
            : 'wide',
      };
    }),
    lines,
    slide: slideOf(drawn, runs, x),
    dense: runs.length > 60,
  };
}

function slideOf(drawn: MetricChart['series'], runs: Point[][], x: (run: number) => number): ChartLayout['slide'] {
  const { repo, trend } = drawn.find((each) => each.trend.slide) ?? {};
  const slide = trend?.slide;
  if (!slide) return null;
  const own = runs.flatMap((ofRun, run) =>
    ofRun.flatMap((point) => (point.repo === repo && point.value !== null ? [{ ...point, index: run }] : [])),
  );
  const began = own.findIndex(({ at, run, task }) => at === slide.at && run === slide.run && task === slide.task);
  const [from, to] = [own[Math.max(0, began - 1)], own.at(-1)];
  if (!from || !to) return null;
  const where = drawn.length > 1 ? ` in ${lineName(repo ?? null)}` : '';
  const label = `Slide${where} began with ${slide.task || 'a run of no task'}${began < 0 ? ', before this range' : ''}`;
  return { from: x(from.index), to: x(to.index), label };
}
