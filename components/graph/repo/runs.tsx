import type { ReactNode } from 'react';
import { MODE_WORDS, taskInWords } from '@/components/runs/list';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { OutcomeMark } from '@/components/ui/outcome';
import { Section } from '@/components/ui/section';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { OutputOf } from '@/lib/operations/operation';
import type { repoRuns } from '@/lib/operations/workspace/repos/runs';
import type { Loaded } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

export function RepoRuns({ repo, loaded }: { repo: string; loaded: Loaded<OutputOf<typeof repoRuns>> }): ReactNode {
  if (!loaded.ok || loaded.value.runs.length === 0) {
    return (
      <Section id="runs" title="Recent runs">
        {loaded.ok ? (
          <EmptyLine>
            No gate has run here yet. <Code>deck gate run</Code> makes the first run.
          </EmptyLine>
        ) : (
          <ErrorState error={loaded.error} />
        )}
      </Section>
    );
  }
  const head = (
    <>
      <Th>Task</Th>
      <Th>In this repository</Th>
      <Th>Whole run</Th>
      <Th secondary>Level</Th>
      <Th secondary>By</Th>
    </>
  );
  return (
    <Section id="runs" title="Recent runs" actions={<TextLink href={hrefs.runs({ repo })}>All its runs</TextLink>}>
      <Table label="Recent runs" head={head}>
        {loaded.value.runs.map((run) => (
          <Tr key={run.id}>
            <Td>
              <div className="flex flex-wrap gap-x-2.5">
                <TextLink quiet href={hrefs.run(run.id)} className="wrap-anywhere">
                  {taskInWords(run.task)}
                </TextLink>
                <span className="text-faint">
                  <Time at={run.started} />
                </span>
              </div>
            </Td>
            <Td>
              <div className="flex flex-wrap gap-x-4 gap-y-1">
                {run.here.map(({ gate, status }) => (
                  <OutcomeMark key={gate} outcome={status} of={gate} />
                ))}
              </div>
            </Td>
            <Td>
              <OutcomeMark outcome={run.status} />
              <p className="text-faint text-xs empty:hidden">{MODE_WORDS[run.mode]}</p>
            </Td>
            <Td secondary className="text-muted">
              {run.level}
            </Td>
            <Td secondary className="text-muted">
              {run.actor}
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
