import { Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Point } from '@/lib/engine/metrics/sample';
import { formatValue } from '@/lib/engine/metrics/sample';
import type { MetricChart } from '@/lib/operations/metrics/show';
import { LIMITS } from '@/lib/system/limits';
import { lineName, lineStyle, runHref } from './chart-layout';
import { LineKey } from './line-key';
import { TrendBasis, TrendMark } from './trend-mark';

interface RepositoriesProps {
  chart: MetricChart;
  listed: MetricChart['series'];
  hrefOf(repos: string[]): string;
}

/** Each series of a metric with its trend, and the way to put it on the chart or take it off. */
export function Repositories({ chart, listed, hrefOf }: RepositoriesProps): ReactNode {
  const drawn = chart.series.filter((series) => series.drawn).map(({ repo }) => repo);
  const names = drawn.filter((repo) => repo !== null);
  return (
    <Rows>
      {listed.map(({ repo, trend, drawn: isDrawn }) => {
        const canToggle = repo !== null && (isDrawn ? names.length > 1 : names.length < LIMITS.chartLines);
        const [Icon, verb] = isDrawn ? ([Minus, 'Hide'] as const) : ([Plus, 'Overlay'] as const);
        return (
          <li
            key={lineName(repo)}
            className="grid min-h-11 grid-cols-[1fr_auto] items-center gap-x-6 gap-y-0.5 px-3.5 py-2 lg:grid-cols-[1fr_6rem_28rem_5.5rem]"
          >
            <p className="wrap-anywhere flex items-center gap-2">
              {isDrawn ? <LineKey {...lineStyle(drawn.indexOf(repo))} /> : <span className="w-3.5 shrink-0" />}
              <TextLink quiet scroll={false} href={hrefOf(repo === null ? [] : [repo])}>
                {lineName(repo)}
              </TextLink>
            </p>
            <p className="text-right font-medium tabular-nums">
              {trend.last === undefined ? 'no value' : formatValue(trend.last, trend.unit ?? '')}
            </p>
            <p className="flex flex-wrap items-center gap-x-3 max-lg:pl-5.5">
              <TrendMark trend={trend} />
              <span className="wrap-anywhere text-faint text-xs">
                <TrendBasis trend={trend} runsHere={chart.runs_here} />
              </span>
            </p>
            {canToggle && (
              <ButtonLink
                size="small"
                variant="ghost"
                href={hrefOf(isDrawn ? names.filter((name) => name !== repo) : [...names, repo])}
                aria-label={`${verb} ${repo}`}
                className="justify-self-end print:hidden"
              >
                <Icon size={13} aria-hidden /> {verb}
              </ButtonLink>
            )}
          </li>
        );
      })}
    </Rows>
  );
}

export function SampleTable({ points, runsHere }: { points: Point[]; runsHere: string[] }): ReactNode {
  const head = (
    <>
      <Th>Task</Th>
      <Th>Repository</Th>
      <Th numeric>Value</Th>
      <Th secondary className="pl-10">
        Gate
      </Th>
      <Th secondary>Machine</Th>
      <Th numeric>When</Th>
    </>
  );
  return (
    <Table label="Samples" head={head}>
      {points.map((point, index) => {
        const { task, repo, value, unit, reason, gate_status: status, machine, at } = point;
        const href = runHref(point, runsHere);
        return (
          <Tr key={index}>
            <Td>
              {href ? (
                <TextLink href={href}>{task}</TextLink>
              ) : (
                <span title="Its run is not in these records">{task || '–'}</span>
              )}
            </Td>
            <Td>{lineName(repo)}</Td>
            <Td numeric>
              {value === null ? <StatusMark status="missing">No value</StatusMark> : formatValue(value, unit)}
              {status === 'failed' && <p className="text-bad text-xs sm:hidden">gate failed</p>}
              {reason && <p className="text-faint text-xs">{reason}</p>}
            </Td>
            <Td secondary className="pl-10 text-faint">
              {status === 'passed' || status === 'failed' ? <StatusMark status={status} /> : 'not recorded'}
            </Td>
            <Td secondary className="text-muted">
              {machine ?? '–'}
            </Td>
            <Td numeric className="text-muted">
              <Time at={Date.parse(at)} />
            </Td>
          </Tr>
        );
      })}
    </Table>
  );
}
