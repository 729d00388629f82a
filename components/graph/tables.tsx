import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { Exploration } from '@/lib/operations/graph/explore';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { choosing, type GraphAddress, toggling } from './address';
import { Why } from './why';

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
        const why = row.why.length > 0 && <Why edges={row.why} coupling={row.effect === 'coupled'} />;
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
                  href={toggling(address, row.name)}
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
              href={choosing(address, [row.name])}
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
