import type { ReactNode } from 'react';
import { Matrix } from '@/components/runs/checks/matrix';
import { type Column, duration } from '@/components/runs/checks/model';
import { NotRun } from '@/components/runs/checks/not-run';
import { EmptyLine } from '@/components/ui/empty-state';
import { Section } from '@/components/ui/section';
import type { RunView } from '@/lib/engine/runs/run-view';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

function columnsOf(run: RunView, selected?: string): Column[] {
  return run.gates.map(
    (gate): Column => ({
      ...gate,
      squares: gate.cells.map(({ check, repo, status, reason, seconds }) => ({
        repo,
        outcome: status,
        reason,
        note: seconds === null ? undefined : duration(seconds),
        href: hrefs.run(run.id, { check }, 'log'),
        selected: check === selected,
      })),
    }),
  );
}

export function RunGates({ run, selected }: { run: RunView; selected: string | undefined }): ReactNode {
  const columns = columnsOf(run, selected);
  const bare = run.ladder.filter((rung) => !run.gates.some(({ from_level }) => from_level === rung));
  return (
    <Section
      id="gates"
      title="Gates"
      description={`By rung, from quick to thorough.${bare.length > 0 ? ` No gate stands on ${listOf(bare)}.` : ''}`}
    >
      {columns.length === 0 ? (
        <EmptyLine>No pack declared a gate, so nothing was checked. Gates go in a pack's config/gates.yaml.</EmptyLine>
      ) : (
        <Matrix columns={columns} repos={run.covered_repos} />
      )}
    </Section>
  );
}

export function RunGaps({ run }: { run: RunView }): ReactNode {
  return (
    <NotRun
      columns={columnsOf(run)}
      repos={run.covered_repos}
      outcomes={['blocked', 'interrupted', 'not_attempted', 'current', 'skipped']}
    />
  );
}
