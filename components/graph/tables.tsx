import { ArrowRight, Link2, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { SourceRef } from '@/components/ui/source';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { Exploration } from '@/lib/operations/graph/explore';
import type { Source } from '@/lib/system/errors';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type GraphAddress, hrefChoosing, hrefToggling } from './address';

type Row = Exploration['table']['rows'][number];

interface Props {
  rows: Row[];
  address: GraphAddress;
}

function Name({ row }: { row: Row }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <TextLink quiet href={hrefs.repo(row.name)} className="wrap-anywhere min-w-16">
        {row.name}
      </TextLink>
      {row.effect === 'changed' && <Badge tone="accent">Changed</Badge>}
      {row.effect === 'coupled' && <Badge>Coupled</Badge>}
      {row.downstream && <Badge>Downstream</Badge>}
      {row.in_cycle && <Badge tone="bad">In a cycle</Badge>}
      {row.in_scope === false && <Badge tone="warn">Outside the scope</Badge>}
    </div>
  );
}

export function ReachTable({ rows, address }: Props): ReactNode {
  const head = (
    <>
      <Th numeric className="w-px">
        Step
      </Th>
      <Th className="sm:w-2/5">Repository</Th>
      <Th secondary>Why</Th>
      <Th className="w-px">
        <span className="sr-only">Add to the change</span>
      </Th>
    </>
  );
  return (
    <Table label="Reach, in order" head={head}>
      {rows.map((row) => {
        const why = row.why.length > 0 && <EdgePath edges={row.why} coupling={row.effect === 'coupled'} />;
        return (
          <Tr key={row.name}>
            <Td numeric className="text-muted">
              {row.step ?? <span title="No place in the order">–</span>}
            </Td>
            <Td>
              <Name row={row} />
              {why && <div className="mt-1 sm:hidden">{why}</div>}
            </Td>
            <Td secondary>{why || <span className="text-faint">The change starts here</span>}</Td>
            <Td>
              {row.effect !== 'changed' && (
                <ButtonLink
                  href={hrefToggling(address, row.name)}
                  scroll={false}
                  variant="ghost"
                  size="small"
                  aria-label={`Add ${row.name} to the change`}
                  title="Add to the change"
                  className="-my-1 align-top print:hidden"
                >
                  <Plus size={13} aria-hidden />
                </ButtonLink>
              )}
            </Td>
          </Tr>
        );
      })}
    </Table>
  );
}

export function RegistryTable({ rows, address }: Props): ReactNode {
  const hasRoles = rows.some(({ role }) => role);
  const head = (
    <>
      <Th>Repository</Th>
      {hasRoles && <Th secondary>Role</Th>}
      <Th secondary>Impacts directly</Th>
      <Th numeric>Reaches</Th>
      <Th className="w-px">
        <span className="sr-only">Show the reach</span>
      </Th>
    </>
  );
  return (
    <Table label="Repositories" head={head}>
      {rows.map((row) => (
        <Tr key={row.name}>
          <Td>
            <Name row={row} />
          </Td>
          {hasRoles && (
            <Td secondary className="text-muted">
              {row.role}
            </Td>
          )}
          <Td secondary className="text-muted">
            {listOf(row.impacts, 4) || <span className="text-faint">Nothing</span>}
          </Td>
          <Td numeric>{row.reach}</Td>
          <Td>
            <ButtonLink
              href={hrefChoosing(address, [row.name])}
              variant="ghost"
              size="small"
              aria-label={`Show reach of ${row.name}`}
              className="-my-1 align-top print:hidden"
            >
              Show reach
            </ButtonLink>
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

/** A path through a large graph can be as long as the graph. */
const EARLIER_EDGES_SHOWN = 12;

export interface SourcedEdge {
  from: string;
  to: string;
  source: Source;
}

export function EdgeLine({ edge, coupling = false }: { edge: SourcedEdge; coupling?: boolean }): ReactNode {
  const Icon = coupling ? Link2 : ArrowRight;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5 align-top">
      <span className="wrap-anywhere">{edge.from}</span>
      <Icon size={12} role="img" aria-label={coupling ? 'is coupled to' : 'impacts'} className="text-faint" />
      <span className="wrap-anywhere mr-1.5">{edge.to}</span>
      <SourceRef source={edge.source} short />
    </span>
  );
}

/** The edges from a changed unit, each with the line that declares it. A long path shows its last edge and folds the rest. */
function EdgePath({ edges, coupling }: { edges: SourcedEdge[]; coupling: boolean }): ReactNode {
  const folded = edges.length > 3 ? edges.slice(0, -1) : [];
  const unlisted = folded.length - EARLIER_EDGES_SHOWN;
  const lines = (some: SourcedEdge[]): ReactNode =>
    some.map((edge) => (
      <div key={edge.to}>
        <EdgeLine edge={edge} coupling={coupling} />
      </div>
    ));
  return (
    <div className="text-muted">
      {folded.length > 0 && (
        <details>
          <summary className="w-fit text-faint hover:text-ink">
            {plural(folded.length, 'edge')} from {folded[0]?.from}, then
          </summary>
          {unlisted > 0 && (
            <p>
              {plural(unlisted, 'earlier edge')}: see the row of {folded[unlisted]?.from}.
            </p>
          )}
          {lines(folded.slice(-EARLIER_EDGES_SHOWN))}
        </details>
      )}
      {lines(edges.slice(folded.length))}
    </div>
  );
}
