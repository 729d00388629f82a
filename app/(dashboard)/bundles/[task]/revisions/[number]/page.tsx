import type { ReactNode } from 'react';
import { VerdictMark } from '@/components/bundles/marks';
import { Differences, Revisions } from '@/components/bundles/revisions';
import { BundleSections, BundleTitle } from '@/components/bundles/sections';
import { VerdictCard } from '@/components/bundles/verdict';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { ErrorPage } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { PrintButton } from '@/components/ui/print-button';
import { Time } from '@/components/ui/time';
import { differencesBetween } from '@/lib/engine/bundles/differences';
import { listRevisions, showRevision } from '@/lib/operations/bundles/revisions';
import { showBundle } from '@/lib/operations/bundles/show';
import { load, titleFromParams } from '@/lib/server/page';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

export const generateMetadata = titleFromParams<'task' | 'number'>(
  ({ task, number }) => `Revision ${number} of ${task}`,
);

export default async function RevisionPage({
  params,
}: PageProps<'/bundles/[task]/revisions/[number]'>): Promise<ReactNode> {
  const { task: segment, number: numberSegment } = await params;
  const task = idFromSegment(segment);
  const trail = [
    { label: 'Bundles', href: hrefs.bundles() },
    { label: task, href: hrefs.bundle(task) },
  ];
  const loaded = await load(showRevision, { task, number: numberSegment });
  if (!loaded.ok) return <ErrorPage title={task} trail={trail} error={loaded.error} />;
  const { bundle, number, actor, at, changes } = loaded.value;
  const [all, now] = await Promise.all([
    load(listRevisions, { task }),
    load(showBundle, { task, freshness: 'recent' }),
  ]);
  const holds = now.ok && differencesBetween(bundle, now.value).length === 0;
  return (
    <Page>
      <PageHeader
        trail={trail}
        title={<BundleTitle id={task} title={bundle.task.title} />}
        marks={<Badge>Revision {number}</Badge>}
        actions={<PrintButton />}
      />
      <Notice
        tone={holds ? 'neutral' : 'warn'}
        title={
          holds
            ? 'This revision is still current'
            : now.ok
              ? 'Things have changed since this revision'
              : 'Whether this revision is still current is unknown'
        }
        action={<ButtonLink href={hrefs.bundle(task)}>The bundle now</ButtonLink>}
      >
        {actor} published it <Time at={at} />, and it never changes.{' '}
        {!holds && now.ok && (
          <>
            The verdict now: <VerdictMark {...now.value.verdict} frozen={now.value.frozen} />
          </>
        )}
      </Notice>
      <VerdictCard bundle={bundle} mayWaive={false} fixed />
      {number > 1 && <Differences since={number - 1} changes={changes} />}
      <BundleSections bundle={bundle} />
      {all.ok && <Revisions {...all.value} shown={number} />}
    </Page>
  );
}
