import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { Badge } from '@/components/ui/badge';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { EmptyLine, Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { TaskCost } from '@/lib/engine/cost/task-cost';
import { COST_COLUMNS, costRemarks, costRows, describeEstimate, UNKNOWN_COST } from '@/lib/engine/cost/task-cost';
import { showCost } from '@/lib/operations/cost/records';
import { load } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

/** A phone keeps the model, its messages and the estimate. */
const column = (at: number) => ({ numeric: at > 0, secondary: at > 1 && at < COST_COLUMNS.length - 1 });

export function CostSection({ task, cost }: { task: string; cost: TaskCost | null }): ReactNode {
  if (!cost) {
    return (
      <Section id="cost" title="Cost">
        <EmptyLine>
          {UNKNOWN_COST} Run <Code>deck cost --task {quote(task)}</Code> where the agent worked.
        </EmptyLine>
      </Section>
    );
  }
  const actions = (
    <>
      {cost.generated && <Badge>Generated</Badge>}
      <TextLink href={hrefs.cost()}>All tasks</TextLink>
    </>
  );
  return (
    <Section id="cost" title="Cost" description={describeEstimate(cost)} actions={actions}>
      <Table
        label="Tokens by model"
        head={COST_COLUMNS.map((head, at) => (
          <Th key={head} {...column(at)}>
            {head}
          </Th>
        ))}
      >
        {costRows(cost).map((row, index) => (
          <Tr key={row[0]} className={index === Object.keys(cost.models).length ? 'font-medium' : undefined}>
            {COST_COLUMNS.map((head, at) => (
              <Td key={head} {...column(at)} className="whitespace-nowrap">
                {row[at]}
              </Td>
            ))}
          </Tr>
        ))}
      </Table>
      {costRemarks(cost).map((remark) => (
        <p key={remark} className="wrap-anywhere text-muted">
          {remark}
        </p>
      ))}
      <p className="text-faint text-xs">
        {plural(cost.sessions, 'session')}, counted by {listOf(cost.measured_by)}, <Time at={cost.measured} />.
      </p>
    </Section>
  );
}

export async function CostOfTask({ id }: { id: string }): Promise<ReactNode> {
  const loaded = await load(showCost, { id });
  return loaded.ok ? <CostSection task={id} cost={loaded.value.cost} /> : <ErrorState error={loaded.error} />;
}
