import type { ReactNode } from 'react';
import { loadDiff } from '@/components/bundles/load-diff';
import { VerdictMark } from '@/components/bundles/marks';
import { type Reading, tabOf } from '@/components/bundles/reading';
import { Differences, Revisions } from '@/components/bundles/revisions';
import { BundleTitle } from '@/components/bundles/title';
import { BundleView } from '@/components/bundles/view';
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
  searchParams,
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
  const query = await searchParams;
  const reading: Reading = {
    bundle,
    place: { path: hrefs.revision(task, number) },
    query,
    tab: tabOf(query),
    diff: await loadDiff(task, query, number),
    revisions: all.ok ? all.value.revisions.map((each) => each.number).filter((each) => each < number) : [],
    fixed: true,
  };
  return (
    <Page wide>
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
      <BundleView
        reading={reading}
        history={
          <>
            {number > 1 && <Differences since={number - 1} changes={changes} />}
            {all.ok && <Revisions {...all.value} shown={number} />}
          </>
        }
      />
    </Page>
  );
}
