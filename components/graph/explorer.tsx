import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Problems } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Card, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { LinkMenu } from '@/components/ui/tabs';
import { Code } from '@/components/ui/text';
import type { Exploration } from '@/lib/operations/graph/explore';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import type { GraphAddress } from './address';
import { hrefChoosing, hrefToggling } from './address';
import { GraphDrawing } from './drawing';
import { Legend } from './legend';
import { GraphSearch } from './search';
import { EdgeLine, ReachTable, RegistryTable, type SourcedEdge } from './tables';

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
        <SearchMatches answer={answer} address={address} />
        <ChangeSummary answer={answer} address={address} />
        <UndrawnNote answer={answer} />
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

const MATCHES_OFFERED = 8;
const BAR = 'flex min-h-11 flex-wrap items-center gap-x-2 gap-y-1.5 border-b px-3.5 py-2';
const CHIP = 'flex min-h-6.5 min-w-0 items-center rounded-md border font-mono text-xs';

/** The question that the drawing answers, in one sentence whose parts can be taken out. */
function ChangeSummary({ answer: { changed, order, coupled, partial }, address }: Props): ReactNode {
  if (changed.length === 0)
    return <p className={`${BAR} text-muted`}>Choose a repository to see what a change to it reaches.</p>;
  const others = order.length - changed.length;
  return (
    <div className={BAR}>
      <span className="text-muted">A change to</span>
      {changed.map((name) => (
        <span key={name} className={`${CHIP} border-accent/30 bg-accent-soft text-accent`}>
          <Link href={hrefs.repo(name)} className="wrap-anywhere pl-2 font-medium hover:underline">
            {name}
          </Link>
          <Link
            href={hrefToggling(address, name)}
            scroll={false}
            aria-label={`Remove ${name} from the change`}
            className="grid size-6 shrink-0 place-items-center rounded hover:bg-accent/10"
          >
            <X size={12} aria-hidden />
          </Link>
        </span>
      ))}
      <span role="status" className="text-muted">
        reaches{' '}
        <strong className="font-medium text-ink">
          {others === 0 ? 'no other repository' : plural(others, 'other repository', 'other repositories')}
        </strong>
        {coupled.length > 0 && ` and is coupled to ${listOf(coupled, 2)}`}.
        {partial && ' It may reach more: an edge leads to an unknown name.'}
      </span>
      <Link href={hrefChoosing(address, [])} scroll={false} className="ml-auto text-muted hover:text-ink print:hidden">
        Clear
      </Link>
    </div>
  );
}

function SearchMatches({ answer: { found, changed }, address }: Props): ReactNode {
  if (!address.q) return null;
  const offered = found.filter((name) => !changed.includes(name)).slice(0, MATCHES_OFFERED);
  return (
    <nav aria-label="Search results" className={BAR}>
      <span role="status" className="wrap-anywhere text-muted">
        {found.length === 0 ? 'No name holds' : `${plural(found.length, 'match', 'matches')} for`} “{address.q}”
      </span>
      {offered.map((name) => (
        <Link
          key={name}
          href={hrefToggling(address, name)}
          scroll={false}
          className={`${CHIP} wrap-anywhere gap-1 border-line-strong pr-2 pl-1.5 hover:border-accent`}
        >
          <Plus size={12} aria-hidden className="text-faint" />
          {name}
        </Link>
      ))}
      {found.length > MATCHES_OFFERED && <span className="text-faint">Type more to narrow them.</span>}
      <TextLink
        quiet
        href={hrefs.graph({ ...address, q: null })}
        scroll={false}
        className="ml-auto font-normal text-muted"
      >
        End the search
      </TextLink>
    </nav>
  );
}

const CENTRES = {
  change: 'nearest the change',
  search: 'around the best matches',
  scope: 'in and around the scope',
  most_connected: 'around the most connected one',
};

function UndrawnNote({ answer: { drawing, totals, order } }: Pick<Props, 'answer'>): ReactNode {
  if (!drawing.centre) return null;
  const drawn = new Set(drawing.units.map(({ name }) => name));
  const missed = order.filter((name) => !drawn.has(name)).length;
  const reach =
    missed === 0 ? 'The whole reach is drawn.' : `It leaves out ${missed} of the reach; the table has them all.`;
  return (
    <p className="border-b bg-subtle px-3.5 py-1.5 text-muted text-xs">
      The drawing holds {drawn.size} of {totals.units} repositories, {CENTRES[drawing.centre]}.{' '}
      {order.length > 0 ? reach : 'Search or choose to move it.'}
    </p>
  );
}

const EDGES_IN_SIGHT = 4;

function Leaks({ answer: { overlay, changed, partial } }: { answer: Exploration }): ReactNode {
  if (!overlay) return null;
  const { scope, outside, leaks } = overlay;
  const subject = changed.length > 0 ? 'This change' : 'A change inside it';
  if (outside.length === 0 && partial) {
    return (
      <Notice tone="warn" title={`The scope ${scope} may leak`}>
        {subject} follows an edge to an unknown name.
      </Notice>
    );
  }
  if (outside.length === 0)
    return <Notice title={`The scope ${scope} does not leak`}>{subject} reaches nothing outside it.</Notice>;
  const lines = (edges: SourcedEdge[]): ReactNode => (
    <ul>
      {edges.map((edge) => (
        <li key={JSON.stringify(edge)}>
          <EdgeLine edge={edge} />
        </li>
      ))}
    </ul>
  );
  const rest = leaks.slice(EDGES_IN_SIGHT);
  return (
    <Notice tone="warn" title={`The scope ${scope} leaks into ${plural(outside.length, 'repository', 'repositories')}`}>
      <p className="mb-1">
        {subject} {changed.length > 0 ? 'involves' : 'can reach'} {listOf(outside)}, outside the scope
        {leaks.length > 0 ? '. It gets out here:' : '.'}
      </p>
      {lines(leaks.slice(0, EDGES_IN_SIGHT))}
      {rest.length > 0 && (
        <details>
          <summary className="w-fit font-medium">{plural(rest.length, 'more edge')}</summary>
          {lines(rest)}
        </details>
      )}
    </Notice>
  );
}
