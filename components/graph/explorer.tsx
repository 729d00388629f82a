import type { ReactNode } from 'react';
import { Problems } from '@/components/ui/error-state';
import { LinkMenu } from '@/components/ui/menu';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Card, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import type { Exploration } from '@/lib/operations/graph/explore';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import type { GraphAddress } from './address';
import { Choice, LeftOut, Matches } from './choice';
import { GraphDrawing } from './drawing';
import { Leaks } from './leaks';
import { Legend } from './legend';
import { GraphSearch } from './search';
import { ReachTable, RegistryTable } from './tables';

interface Props {
  answer: Exploration;
  address: GraphAddress;
}

export function Explorer({ answer, address }: Props): ReactNode {
  const { totals, drawing, scopes } = answer;
  const counts = [
    plural(totals.units, 'repository', 'repositories'),
    plural(totals.edges, 'edge'),
    totals.couplings > 0 && plural(totals.couplings, 'coupling'),
  ];
  const scopeChoices = [{ name: undefined, size: undefined }, ...scopes].map(({ name, size }) => ({
    label: name ?? 'None',
    href: hrefs.graph({ ...address, scope: name }),
    current: name === address.scope,
    count: size,
  }));
  const actions = (
    <>
      <GraphSearch address={address} />
      {scopes.length > 0 && <LinkMenu label="Scope" choices={scopeChoices} />}
    </>
  );
  return (
    <Page wide>
      <PageHeader title="Graph" description={counts.filter(Boolean).join(' · ')} actions={actions} />
      <Problems problems={answer.problems} />
      {totals.edges + totals.couplings === 0 && totals.units > 1 && (
        <Notice title="No edges yet, so a change reaches only its own repository">
          Under each repository in <SourceRef source={answer.descriptor} />, list what a change to it can break:{' '}
          <Code>impacts: [other]</Code>.
        </Notice>
      )}
      <Card flush>
        <Matches answer={answer} address={address} />
        <Choice answer={answer} address={address} />
        <LeftOut answer={answer} />
        <GraphDrawing drawing={drawing} address={address} />
        <Legend drawing={drawing} />
      </Card>
      <Leaks answer={answer} />
      {answer.table.total > 0 && <Listing answer={answer} address={address} />}
    </Page>
  );
}

function Listing({ answer: { table, changed, order }, address }: Props): ReactNode {
  const { rows, total, page, page_size } = table;
  const pagination = (
    <Pagination
      page={page}
      pageSize={page_size}
      total={total}
      hrefOf={(to) => hrefs.graph({ ...address, page: to }, 'table')}
    />
  );
  if (changed.length > 0) {
    return (
      <Section
        id="table"
        title="Reach, in order"
        count={order.length}
        description="Each repository comes after all that impact it."
      >
        <ReachTable rows={rows} address={address} />
        {pagination}
      </Section>
    );
  }
  const unsearched = address.scope ? `Repositories in ${address.scope}` : 'Repositories';
  return (
    <Section id="table" title={address.q ? 'Matching repositories' : unsearched} count={total}>
      <RegistryTable rows={rows} address={address} />
      {pagination}
    </Section>
  );
}
