import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { historyBasis } from '@/components/packs/figures';
import { PackList } from '@/components/packs/list';
import { Collisions, Findings, Overrides } from '@/components/packs/review';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import { reviewPacks } from '@/lib/operations/packs/review';
import { load } from '@/lib/server/page';

export const metadata = { title: 'Packs' };

export default async function PacksPage(): Promise<ReactNode> {
  const loaded = await load(reviewPacks, {});
  return (
    <Page>
      <PageHeader
        title="Packs"
        description="Where the gates, toggles and rules come from, what each costs, and what it has caught."
      />
      {loaded.ok ? <Packs review={loaded.value} /> : <ErrorState error={loaded.error} />}
    </Page>
  );
}

function Packs({ review }: { review: OutputOf<typeof reviewPacks> }): ReactNode {
  const { packs, dormant, overlaid, collisions, problems, runs_weighed } = review;
  const all = [...packs, ...dormant];
  const waiting = (
    <>
      Each loads only under its scope, as with <Code>deck --scope NAME</Code>.
    </>
  );
  return (
    <>
      <Collisions collisions={collisions} />
      <Problems problems={problems} />
      {packs.length === 0 ? (
        <EmptyState icon={Package} title="No pack is loaded" command="deck setup --create-packs">
          Without a pack there is no gate, so nothing is verified. This scaffolds one for each repository.
        </EmptyState>
      ) : (
        <Section
          id="order"
          title="Merge order"
          count={packs.length}
          description={`A later pack is stronger. ${historyBasis(runs_weighed)}`}
        >
          <PackList packs={packs} core />
        </Section>
      )}
      {dormant.length > 0 && (
        <Section id="dormant" title="Dormant" count={dormant.length} description={waiting}>
          <PackList packs={dormant} />
        </Section>
      )}
      {packs.length > 0 && <Overrides overlaid={overlaid} />}
      {all.length > 0 && <Findings packs={all} runs={runs_weighed} />}
    </>
  );
}
