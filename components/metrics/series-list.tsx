import type { ReactNode } from 'react';
import { Link, TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { amount, seriesName } from '@/lib/engine/metrics/words';
import type { ListedSeries } from '@/lib/operations/metrics/list';
import { hrefs } from '@/lib/text/hrefs';

import { Sparkline } from './sparkline';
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
                amount(latest.value, latest.unit)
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
