import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { PackDocuments, PackEcosystems, PackGates, PackToggles, PackVendored } from '@/components/packs/contents';
import { Caught, characters, GateTime, NoGate, packReach } from '@/components/packs/figures';
import { Collisions, Findings, Overrides } from '@/components/packs/review';
import { Badge } from '@/components/ui/badge';
import { EmptyState } from '@/components/ui/empty-state';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Page, PageHeader } from '@/components/ui/page';
import { Fact, Facts } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import { showPack } from '@/lib/operations/packs/review';
import { load, titleFromParams } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

const TRAIL = [{ label: 'Packs', href: hrefs.packs() }];

export const generateMetadata = titleFromParams<'id'>(({ id }) => id);

export default async function PackPage({ params }: PageProps<'/packs/[id]'>): Promise<ReactNode> {
  const id = idFromSegment((await params).id);
  const loaded = await load(showPack, { id });
  if (!loaded.ok) return <ErrorPage title={id} trail={TRAIL} error={loaded.error} />;
  const {
    summary: pack,
    gates,
    toggles,
    ecosystems,
    documents,
    vendored,
    overlaid,
    collisions,
    runs_weighed,
  } = loaded.value;
  const isRule = ({ kind }: (typeof documents)[number]): boolean => kind === 'rule' || kind === 'instructions';
  return (
    <Page>
      <PageHeader
        title={id}
        trail={TRAIL}
        description={pack.description}
        marks={pack.position === null ? <Badge>Dormant</Badge> : pack.shipped && <Badge>Comes with deck</Badge>}
      />
      <Collisions collisions={collisions} />
      <Facts>
        <Fact label="Applies to">
          {pack.bound_to ? <TextLink href={hrefs.repo(pack.bound_to)}>{pack.bound_to}</TextLink> : packReach(pack)}
        </Fact>
        {pack.position !== null && (
          <Fact label="Merge order">
            {pack.position}
            {pack.requires.length > 0 && `, after ${listOf(pack.requires)}`}
          </Fact>
        )}
        <Fact label="Always loaded">{characters(pack.always_on_chars)}</Fact>
        <Fact label="Gate time">{pack.history ? <GateTime history={pack.history} /> : <NoGate pack={pack} />}</Fact>
        <Fact label="Caught">{pack.history ? <Caught history={pack.history} /> : <NoGate pack={pack} />}</Fact>
        <Fact label="From">
          <SourceRef source={{ file: pack.shipped ?? pack.path }} />
        </Fact>
      </Facts>
      {pack.findings.length > 0 && <Findings packs={[pack]} runs={runs_weighed} />}
      {[gates, toggles, ecosystems, documents].every((list) => list?.length === 0) && (
        <EmptyState icon={Package} title="This pack declares nothing yet">
          Write a gate in <Code>config/gates.yaml</Code>, or a rule as a Markdown file under <Code>rules/</Code>.
        </EmptyState>
      )}
      <PackGates gates={gates} runs={runs_weighed} />
      <PackEcosystems ecosystems={ecosystems} />
      <PackToggles toggles={toggles} scope={pack.scope} />
      <PackDocuments id="rules" title="Rules" documents={documents.filter(isRule)} />
      <PackDocuments id="skills" title="Skills and agents" documents={documents.filter((each) => !isRule(each))} />
      <PackVendored vendored={vendored} />
      {overlaid?.length !== 0 && <Overrides overlaid={overlaid} />}
    </Page>
  );
}
