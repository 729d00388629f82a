import { FilePenLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { HistoryForm } from '@/components/proposals/forms';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { Row, Rows } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { describeOrigin } from '@/lib/engine/proposals/proposal';
import { proposeFromHistory } from '@/lib/operations/proposals/draft';
import { listProposals } from '@/lib/operations/proposals/show';
import { load, may, pageContext } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

export const metadata = { title: 'Proposals' };

export default async function ProposalsPage(): Promise<ReactNode> {
  const loaded = await load(listProposals, {});
  const { hosted } = (await pageContext()).knowledge.location;
  return (
    <Page>
      <PageHeader
        title="Proposals"
        description="Drafts of edges, packs and lessons. Nothing changes until a person applies one."
        actions={!hosted && (await may(proposeFromHistory)) && <HistoryForm />}
      />
      {loaded.ok ? <Problems problems={loaded.value.problems} /> : <ErrorState error={loaded.error} />}
      {loaded.ok && loaded.value.proposals.length === 0 && (
        <EmptyState icon={FilePenLine} title="No draft on this machine" command="deck propose impacts --from-history">
          A draft stays where it was made. This one needs no model: it finds repositories that keep changing together.
        </EmptyState>
      )}
      {loaded.ok && (
        <Rows>
          {loaded.value.proposals.map(({ name, title, by, at, items, unsure }) => (
            <Row key={name} className="flex-wrap">
              <TextLink quiet href={hrefs.proposal(name)}>
                {title}
              </TextLink>
              <span className="text-muted">
                {plural(items, 'item')}
                {unsure > 0 && `, ${unsure} unsure`}
              </span>
              <span className="ml-auto text-muted">
                {describeOrigin(by)}, <Time at={at} />
              </span>
            </Row>
          ))}
        </Rows>
      )}
    </Page>
  );
}
