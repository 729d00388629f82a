import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Column } from '@/components/runs/matrix';
import { Matrix, NotRun } from '@/components/runs/matrix';
import { EmptyLine, More, Rows, Section } from '@/components/ui/section';
import { STATUSES, type Status, StatusIcon } from '@/components/ui/status';
import { TONE_TEXT } from '@/components/ui/tone';
import type { Bundle, GateState, Rung } from '@/lib/engine/bundles/schema';
import { commandsOf, describeOrigins, RUNG_WORDS } from '@/lib/engine/bundles/words';
import { listOf } from '@/lib/system/words';
import { checkHref } from './claim';
import { Coverage } from './coverage';
import { Places } from './places';
import type { Reading } from './reading';
import { BundleTests } from './tests';

const RUNG_STATUS: Record<Rung['status'], Status> = {
  passed: 'passed',
  failed: 'failed',
  incomplete: 'missing',
  empty: 'not_applicable',
  inapplicable: 'not_applicable',
  above: 'skipped',
};

const columnOf = (gate: GateState, isMixed: boolean): Column => ({
  ...gate,
  squares: gate.checks.map(({ check, repo, status, reason, run, waived, flaky, origin, stage, shared, on_base }) => ({
    repo,
    outcome: status,
    reason,
    note: [
      waived && 'waived',
      flaky && 'flaky',
      stage?.as_pinned?.passed === false && 'only linked',
      on_base === 'failed' && 'on the base too',
      shared && 'shared',
      origin === 'ci' ? 'CI' : origin && isMixed && 'laptop',
    ]
      .filter(Boolean)
      .join(', '),
    href: run ? checkHref(run, check) : undefined,
  })),
});

export function Verification({ reading }: { reading: Reading }): ReactNode {
  const { verification, change } = reading.bundle;
  const columns = verification.gates.map((gate) => columnOf(gate, describeOrigins(verification).length > 0));
  return (
    <>
      <Section
        id="checks"
        title="What was checked"
        description={
          <>
            A gate is a command that passes or fails. Gates stand on rungs, from quick to thorough, and this task must
            pass those up to its level,{' '}
            <strong className="font-medium text-ink">{verification.configured_level}</strong>.
          </>
        }
      >
        {change.reached.length > 0 && <Ladder rungs={verification.rungs} level={verification.configured_level} />}
        {columns.length === 0 || change.reached.length === 0 ? (
          <EmptyLine>
            {columns.length === 0 ? 'No pack declares a gate for this change.' : 'Which gates apply is not known yet.'}
          </EmptyLine>
        ) : (
          <Matrix columns={columns} repos={change.reached} />
        )}
        <Commands verification={verification} />
      </Section>
      <BundleTests reading={reading} />
      <Coverage reading={reading} />
      <Places verification={verification} />
      {change.reached.length > 0 && (
        <NotRun columns={columns} repos={change.reached} outcomes={['skipped', 'blocked', 'missing']} />
      )}
    </>
  );
}

function Commands({ verification }: Pick<Bundle, 'verification'>): ReactNode {
  const commands = commandsOf(verification);
  if (commands.length === 0) return null;
  // The matrix says where a gate runs. Only a command that differs between repositories has to name them.
  const varies = (gate: string): boolean => commands.filter((each) => each.gate === gate).length > 1;
  return (
    <More label="The commands, as the gates declare them">
      <Rows>
        {commands.map(({ gate, repos, command }) => (
          <li
            key={`${gate} ${repos[0]} ${command}`}
            className="wrap-anywhere grid gap-x-4 gap-y-1 px-3.5 py-2 sm:grid-cols-[15rem_1fr]"
          >
            <p className="min-w-0">
              <span className="font-medium">{gate}</span>{' '}
              {varies(gate) && (
                <span className="text-faint text-xs">{repos.length > 0 ? `in ${listOf(repos)}` : 'once'}</span>
              )}
            </p>
            <code className="min-w-0 whitespace-pre-wrap font-mono text-muted text-xs leading-5">{command}</code>
          </li>
        ))}
      </Rows>
    </More>
  );
}

/** A rung with no gate for this change is left out. */
function Ladder({ rungs, level }: { rungs: Rung[]; level: string }): ReactNode {
  const used = rungs.filter(({ status }) => status !== 'empty' && status !== 'inapplicable');
  if (used.length === 0) return null;
  return (
    <ol aria-label="Rungs" className="grid grid-cols-[repeat(auto-fit,minmax(6.5rem,1fr))] gap-x-1.5 gap-y-3 py-1">
      {used.map(({ name, status }) => {
        const { tone } = STATUSES[RUNG_STATUS[status]];
        return (
          <li key={name} className={clsx('wrap-anywhere', TONE_TEXT[tone])}>
            <div className={clsx('mb-1.5 h-1 rounded-full', tone === 'neutral' ? 'bg-line' : 'bg-current')} />
            <p className="font-medium text-ink">
              {name} {name === level && <span className="font-normal text-faint text-xs">(the level)</span>}
            </p>
            <p className="flex items-center gap-1 text-xs">
              <StatusIcon status={RUNG_STATUS[status]} size={12} />
              {RUNG_WORDS[status]}
            </p>
          </li>
        );
      })}
    </ol>
  );
}
