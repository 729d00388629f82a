import type { ReactNode } from 'react';
import { groupsOf } from '@/components/runs/checks/model';
import { Fact, Facts } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { RunView } from '@/lib/engine/runs/run-view';
import { listOf } from '@/lib/system/words';
import { lengthOf, MODE_WORDS } from './list';

export function RunFacts({ run }: { run: RunView }): ReactNode {
  const ownLevels = Object.entries(run.repo_levels ?? {}).filter(([, level]) => level !== run.level);
  const toggle = run.toggles.find(({ id, repo, value }) => id === 'gate_level' && repo === null && value === run.level);
  const reason = run.why ?? (run.repo_levels && toggle?.reason);
  return (
    <Facts>
      <Fact label={run.mode === 'imported' ? 'Finished' : 'Started'}>
        <Time at={run.started} />
      </Fact>
      {run.mode !== 'imported' && (
        <Fact label="Took">{lengthOf(run) ?? (run.status === 'running' ? 'Still running' : 'It never ended')}</Fact>
      )}
      <Fact label={run.mode === 'imported' ? 'Imported by' : 'By'}>
        {run.actor} {run.origin === 'ci' && '(CI)'}
      </Fact>
      <Fact label="On">{run.machine}</Fact>
      {run.scope && <Fact label="Scope">{run.scope}</Fact>}
      {MODE_WORDS[run.mode] && <Fact label="Ran">{MODE_WORDS[run.mode]}</Fact>}
      <Fact label="Level">
        {run.level}
        {groupsOf(ownLevels, ([, level]) => level).map(
          (group) =>
            `; ${group[0][1]} in ${listOf(
              group.map(([repo]) => repo),
              3,
            )}`,
        )}
      </Fact>
      <Fact label="Why this level">
        {reason || (
          <span className="text-muted">
            {run.repo_levels ? 'From gate_level, with no reason recorded' : 'No reason was given'}
          </span>
        )}
      </Fact>
    </Facts>
  );
}
