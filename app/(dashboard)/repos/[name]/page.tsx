import { SlidersHorizontal, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { AddEdgeForm, EdgePreview, proposedEditIn, RepoEdges, requestOf } from '@/components/graph/repo/edges';
import { RepoFacts, RepoGates, RepoPacks, RepoRuns } from '@/components/graph/repo/sections';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { Problems } from '@/components/ui/error-state';
import { ErrorPage } from '@/components/ui/load-errors';
import { Page, PageHeader } from '@/components/ui/page';
import { addEdge, previewEdge } from '@/lib/operations/graph/edges';
import { repoGates, repoPacks, repoRuns, showRepo } from '@/lib/operations/workspace/repo';
import { load, may, titleFromParams } from '@/lib/server/page';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

const TRAIL = [{ label: 'Graph', href: hrefs.graph() }];

export const generateMetadata = titleFromParams<'name'>(({ name }) => name);

export default async function RepoPage({ params, searchParams }: PageProps<'/repos/[name]'>): Promise<ReactNode> {
  const repo = idFromSegment((await params).name);
  const details = await load(showRepo, { repo });
  if (!details.ok) return <ErrorPage title={repo} trail={TRAIL} error={details.error} />;
  // Separate calls, so that a broken pack stops only the section that needs it.
  const [gates, runs, packs] = await Promise.all([
    load(repoGates, { repo }),
    load(repoRuns, { repo }),
    load(repoPacks, { repo }),
  ]);
  const editable = await may(addEdge);
  const edit = proposedEditIn(await searchParams);
  return (
    <Page>
      <PageHeader
        title={repo}
        trail={TRAIL}
        description={details.value.role}
        marks={details.value.downstream && <Badge>Downstream</Badge>}
        actions={
          <>
            <ButtonLink href={hrefs.toggles({ repo })}>
              <SlidersHorizontal size={14} aria-hidden /> Its toggles
            </ButtonLink>
            <ButtonLink href={hrefs.graph({ repo })}>
              <Waypoints size={14} aria-hidden /> Show reach
            </ButtonLink>
          </>
        }
      />
      <Problems problems={details.value.problems} />
      <RepoFacts repo={details.value} />
      <RepoEdges repo={details.value} editable={editable}>
        {editable && <AddEdgeForm repo={repo} others={details.value.others} edit={edit} />}
        {edit && <EdgePreview repo={repo} edit={edit} loaded={await load(previewEdge, requestOf(repo, edit))} />}
      </RepoEdges>
      <RepoGates loaded={gates} />
      <RepoRuns repo={repo} loaded={runs} />
      <RepoPacks loaded={packs} />
    </Page>
  );
}
