import type { ReactNode } from 'react';
import { isSliding, SeriesList } from '@/components/metrics/series-list';
import { Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { listMetrics } from '@/lib/operations/metrics/list';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const SERIES_SHOWN = 5;

export async function Sliding(): Promise<ReactNode> {
  const loaded = await load(listMetrics, {});
  // What stops this list also stops the tasks above it, which say so.
  if (!loaded.ok) return null;
  const { series, runs_here, problems } = loaded.value;
  const sliding = series.filter(isSliding);
  if (sliding.length === 0 && problems.length === 0) return null;
  return (
    <Section
      title="Sliding"
      count={sliding.length || undefined}
      description="Numbers that are getting worse, even where their gates pass."
      actions={<TextLink href={hrefs.metrics()}>All metrics</TextLink>}
    >
      <Problems problems={problems} />
      {sliding.length > 0 && <SeriesList series={sliding.slice(0, SERIES_SHOWN)} runsHere={runs_here} />}
    </Section>
  );
}
