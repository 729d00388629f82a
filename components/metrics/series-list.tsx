import { scaleLinear } from 'd3-scale';
import { line } from 'd3-shape';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Link, TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { TONE_TEXT, type Tone } from '@/components/ui/tone';
import { formatValue, seriesName } from '@/lib/engine/metrics/sample';
import type { ListedSeries } from '@/lib/operations/metrics/history';
import { hrefs, withQuery } from '@/lib/text/hrefs';
import { TrendBasis, TrendMark, toneOf } from './trend-mark';

export const isSliding = ({ declared, trend }: ListedSeries): boolean => declared && Boolean(trend.slide);

export function SeriesList({ series, runsHere }: { series: ListedSeries[]; runsHere: string[] }): ReactNode {
  return (
    <Rows>
      {series.map(({ key, repo, title, declared, trend, recent, latest }) => (
        <li
          key={seriesName({ key, repo })}
          className="grid grid-cols-[1fr_auto] items-center gap-x-6 gap-y-1.5 px-3.5 py-2.5 lg:grid-cols-[1fr_auto_17rem_8rem]"
        >
          <div className="wrap-anywhere min-w-0">
            <TextLink quiet href={hrefs.metric(key, { repo })}>
              {title}
              {repo !== null && <span className="font-normal text-muted"> in </span>}
              {repo}
            </TextLink>
            <p className="text-faint text-xs">
              {key}
              {declared ? latest.better && ` · ${latest.better} is better` : ' · no longer measured'}
            </p>
          </div>
          <Link href={hrefs.metric(key, { repo })} tabIndex={-1}>
            <Sparkline values={recent} tone={toneOf(trend)} />
          </Link>
          <div className="wrap-anywhere min-w-0">
            <TrendMark trend={trend} />
            <p className="text-faint text-xs">
              <TrendBasis trend={trend} runsHere={runsHere} />
            </p>
          </div>
          <div className="text-right">
            <p className="font-semibold text-base tabular-nums">
              {latest.value === null ? (
                <StatusMark status="missing">No value</StatusMark>
              ) : (
                formatValue(latest.value, latest.unit)
              )}
            </p>
            <p className="text-faint text-xs">
              <Time at={Date.parse(latest.at)} />
            </p>
          </div>
        </li>
      ))}
    </Rows>
  );
}

const [WIDTH, HEIGHT, EDGE] = [120, 30, 4];

/** The line breaks at a gap, and a tick on the floor marks it. */
function Sparkline({ values, tone }: { values: (number | null)[]; tone: Tone }): ReactNode {
  const known = values.filter((value) => value !== null);
  const x = scaleLinear([values.length > 1 ? 0 : -1, values.length - 1], [EDGE, WIDTH - EDGE]);
  const y = scaleLinear(known.length > 0 ? [Math.min(...known), Math.max(...known)] : [0, 1], [HEIGHT - EDGE, EDGE]);
  const path = line<number | null>(
    (_, index) => x(index),
    (value) => y(value ?? 0),
  )
    .defined((value) => value !== null)
    .digits(1)(values);
  const hasDot = (index: number): boolean =>
    index === values.length - 1 || ((values[index - 1] ?? null) === null && values[index + 1] === null);
  return (
    <svg
      role="img"
      aria-label={`Latest values: ${values
        .slice(-8)
        .map((value) => value ?? 'gap')
        .join(', ')}`}
      width={WIDTH}
      height={HEIGHT}
      className={`shrink-0 ${TONE_TEXT[tone]}`}
    >
      <path d={path ?? ''} fill="none" stroke="currentColor" strokeWidth={1.5} strokeLinejoin="round" />
      {values.map((value, index) =>
        value === null ? (
          <rect key={index} x={x(index) - 0.75} y={HEIGHT - 5} width={1.5} height={5} className="fill-faint" />
        ) : (
          hasDot(index) && <circle key={index} cx={x(index)} cy={y(value)} r={2.5} fill="currentColor" />
        ),
      )}
    </svg>
  );
}

export function ExportLink(query: { id?: string; repo?: string[]; q?: string }): ReactNode {
  return (
    <a href={withQuery('/api/v1/metrics/csv', query)} className={buttonClass()}>
      <Download size={14} aria-hidden /> Export CSV
    </a>
  );
}
