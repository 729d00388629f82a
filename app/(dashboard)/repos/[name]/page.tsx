import { SlidersHorizontal, Waypoints } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { proposalIn, requestOf } from '@/components/graph/repo/edge-address';
import { AddEdgeForm, EdgePreview } from '@/components/graph/repo/edge-editor';
import { RepoEdges } from '@/components/graph/repo/edges';
import { RepoFacts } from '@/components/graph/repo/facts';
import { RepoGates } from '@/components/graph/repo/gates';
import { RepoPacks } from '@/components/graph/repo/packs';
import { RepoRuns } from '@/components/graph/repo/runs';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { addEdge } from '@/lib/operations/graph/edges/change';
import { previewEdge } from '@/lib/operations/graph/edges/preview';
import { repoGates } from '@/lib/operations/workspace/repos/gates';
import { repoPacks } from '@/lib/operations/workspace/repos/packs';
import { repoRuns } from '@/lib/operations/workspace/repos/runs';
import { showRepo } from '@/lib/operations/workspace/repos/show';
import { load, pageContext } from '@/lib/server/page';
import { hrefs, idFromSegment, type SearchParams } from '@/lib/text/hrefs';

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<SearchParams>;
}

const TRAIL = [{ label: 'Graph', href: hrefs.graph() }];

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  // Here, unlike in the page, Next has decoded the name already.
  return { title: (await params).name };
}

export default async function RepoPage({ params, searchParams }: Props): Promise<ReactNode> {
  const repo = idFromSegment((await params).name);
  const shown = await load(showRepo, { repo });
  if (!shown.ok) {
    return (
      <Page>
        <PageHeader title={repo} trail={TRAIL} />
        <ErrorState error={shown.error} />
      </Page>
    );
  }
  // Separate calls, so that a broken pack stops only the section that needs it.
  const [gates, runs, packs] = await Promise.all([
    load(repoGates, { repo }),
    load(repoRuns, { repo }),
    load(repoPacks, { repo }),
  ]);
  const editable = addEdge.roles.includes((await pageContext()).actor.role);
  const proposal = proposalIn(await searchParams);
  return (
    <Page>
      <PageHeader
        title={repo}
        trail={TRAIL}
        description={shown.value.role}
        marks={shown.value.downstream && <Badge>Downstream</Badge>}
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
      <Problems problems={shown.value.problems} />
      <RepoFacts repo={shown.value} />
      <RepoEdges repo={shown.value} editable={editable}>
        {editable && <AddEdgeForm repo={repo} others={shown.value.others} proposal={proposal} />}
        {proposal && (
          <EdgePreview repo={repo} proposal={proposal} loaded={await load(previewEdge, requestOf(repo, proposal))} />
        )}
      </RepoEdges>
      <RepoGates loaded={gates} />
      <RepoRuns repo={repo} loaded={runs} />
      <RepoPacks loaded={packs} />
    </Page>
  );
}
