import type { ReactNode } from 'react';
import { GraphDrawing } from '@/components/graph/drawing';
import { Legend } from '@/components/graph/legend';
import { ApplyForm } from '@/components/proposals/forms';
import { TextLink } from '@/components/ui/link';
import { ErrorPage } from '@/components/ui/load-errors';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Card, EmptyLine, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { meetsConfidence } from '@/lib/engine/proposals/items';
import { describeOrigin } from '@/lib/engine/proposals/proposal';
import { applyProposal } from '@/lib/operations/proposals/apply';
import { showProposal } from '@/lib/operations/proposals/show';
import { load, may } from '@/lib/server/page';
import { hrefs, idFromSegment } from '@/lib/text/hrefs';

export const metadata = { title: 'Proposal' };

const TRAIL = [{ label: 'Proposals', href: hrefs.proposals() }];

export default async function ProposalPage({ params }: PageProps<'/proposals/[name]'>): Promise<ReactNode> {
  const loaded = await load(showProposal, { file: idFromSegment((await params).name) });
  if (!loaded.ok) return <ErrorPage title="Proposal" trail={TRAIL} error={loaded.error} />;
  const { name, title, by, at, run, usd, items, notes, yaml, packs, drawing } = loaded.value;
  // A command that a model wrote is ticked only by a person.
  const ticked = items.filter((item) => meetsConfidence(item, 'medium') && item.kind !== 'gate').map(({ id }) => id);
  return (
    <Page>
      <PageHeader
        trail={TRAIL}
        title={title}
        description={
          <>
            {describeOrigin(by)}, <Time at={at} />
            {usd !== null && `, for about $${usd.toFixed(2)}`}.{' '}
            {run && <TextLink href={hrefs.advice(run)}>See the call</TextLink>}
          </>
        }
      />
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {drawing && (
        <Section id="graph" title="On the graph" description="The coloured lines are proposed.">
          <Card flush>
            <GraphDrawing drawing={drawing} address={{ repo: [] }} />
            <Legend drawing={drawing} />
          </Card>
        </Section>
      )}
      {yaml && (
        <Section
          id="entry"
          title="The entry"
          description="deck writes no toggle from a draft. Copy it into config/toggles.yaml of a pack."
        >
          <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border bg-canvas p-3 font-mono text-xs">
            {yaml}
          </pre>
        </Section>
      )}
      {!yaml && items.every(({ kind }) => kind === 'unsure') && <EmptyLine>It proposes nothing.</EmptyLine>}
      <ApplyForm file={name} items={items} packs={packs} ticked={!yaml && (await may(applyProposal)) ? ticked : null} />
    </Page>
  );
}
