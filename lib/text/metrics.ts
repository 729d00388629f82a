import type { Point } from '@/lib/engine/metrics/sample';
import { formatValue, seriesName } from '@/lib/engine/metrics/sample';
import { type Trend, trendWord } from '@/lib/engine/metrics/trend';
import type { listMetrics } from '@/lib/operations/metrics/list';
import type { showMetric } from '@/lib/operations/metrics/show';
import type { OutputOf } from '@/lib/operations/operation';
import { formatSource } from '@/lib/system/errors';
import { columns, paint, section, tableSection } from './format';

const BARS = '▁▂▃▄▅▆▇█';
const BARS_SHOWN = 12;

// Rows of a shared store come from other machines, and must not steer this terminal.
const plain = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

export function describeTrend(trend: Trend): string {
  const [word, text] = [trendWord(trend), plain(trend.text)];
  if (trend.slide) return paint('yellow', `${word}: ${text}`);
  return word ? `${word}: ${text}` : paint('dim', text);
}

const describeValue = ({ value, unit }: Point): string =>
  value === null ? paint('yellow', 'no value') : plain(formatValue(value, unit));

function bars(values: readonly (number | null)[]): string {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const height = (value: number): number => (high === low ? 0.5 : (value - low) / (high - low));
  return values.map((value) => (value === null ? '·' : BARS[Math.round(height(value) * (BARS.length - 1))])).join('');
}

export function renderMetrics({ store, where, declared, series }: OutputOf<typeof listMetrics>): string[] {
  const recorded = series.map((each) => [
    plain(seriesName(each)),
    describeValue(each.latest),
    bars(each.recent.slice(-BARS_SHOWN)),
    `${describeTrend(each.trend)}${each.declared ? '' : paint('dim', ' (no longer measured)')}`,
  ]);
  const measures = declared.map(({ key, title, better, source }) => [
    key,
    title,
    better ? `${better} is better` : 'no "better", so never judged',
    where === null || series.some((each) => each.key === key && each.trend.samples > 0) ? '' : 'no sample yet',
    paint('dim', formatSource(source)),
  ]);
  return [
    `Store: ${store}${where === null ? '. No history is kept.' : `, in ${where}`}`,
    ...tableSection('Series', recorded),
    ...tableSection('Declared', measures),
    ...(declared.length > 0 ? [] : ['', 'No gate declares a measure. Add "measures" to one in config/gates.yaml.']),
  ];
}

export function renderSeries(shown: OutputOf<typeof showMetric>): string[] {
  const blocks = shown.flatMap((series) => {
    const { samples, gaps, trend } = series;
    const rows = [...samples, ...gaps]
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
      .map((point) => [
        ...[point.at, point.task, point.level].map(plain),
        describeValue(point),
        plain(point.reason ?? (point.gate_status === 'failed' ? 'the gate failed' : '')),
        paint('dim', point.run ? `run ${plain(point.run)}` : ''),
      ]);
    const earlier = trend.samples - samples.length;
    return section(plain(seriesName(series)), [
      `  ${describeTrend(trend)}`,
      ...(earlier > 0 ? [paint('dim', `  ${earlier} earlier not shown; --limit shows more`)] : []),
      ...columns(rows, '  '),
    ]);
  });
  return blocks.slice(1);
}
