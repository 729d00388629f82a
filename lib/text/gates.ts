import { quote } from 'shlex';
import type { Check } from '@/lib/engine/gates/plan-schema';
import { formatValue } from '@/lib/engine/metrics/sample';
import type { Measurement } from '@/lib/engine/packs/measures';
import type { GateReport } from '@/lib/engine/runs/gate-report';
import { logFile } from '@/lib/engine/runs/logs/file';
import { isIdleShard, type RunView } from '@/lib/engine/runs/run-view';
import { listOf, plural } from '@/lib/system/words';
import { columns, paint, section, statusMark, tableSection } from './format';
import { explainsFailure, failedTestLines, testsSection } from './tests';

interface Plan {
  level: string;
  repos: string[];
  gates: { id: string; from_level: string; status: string | null; reason: string | null; checks: Check[] }[];
}

export function renderPlan({ level, repos, gates }: Plan): string[] {
  const rows = gates.flatMap(({ id, from_level, status, reason, checks }) => {
    const isUniform = status === 'skipped' && checks.every((check) => check.reason === reason);
    if (isUniform) return [[statusMark('skipped'), from_level, id, paint('dim', reason ?? '')]];
    return checks.map((check) => {
      const note =
        check.status === null
          ? (check.command ?? '').replace(/\s*\n\s*/g, ' ⏎ ')
          : `${check.reason}${check.next ? `. ${check.next}` : ''}`;
      return [
        check.status === null ? 'run ' : statusMark(check.status),
        from_level,
        check.key,
        check.status === 'skipped' ? paint('dim', note) : note,
      ];
    });
  });
  const head = `Level ${level}, over ${listOf(repos, 8) || 'no repository'}.`;
  return [
    head,
    '',
    ...(rows.length > 0 ? columns(rows) : ['No gate is declared. Add one to config/gates.yaml in a pack.']),
  ];
}

export const describeMeasurement = ({ key, repo, value, unit, reason }: Measurement): string[] => [
  repo === null ? key : `${key} in ${repo}`,
  value === null ? paint('yellow', `no value: ${reason}`) : formatValue(value, unit),
];

const OUTCOMES: Record<RunView['status'], string> = {
  passed: paint('green', 'Passed'),
  stale: paint('yellow', 'Passed, but stale'),
  failed: paint('red', 'Failed'),
  blocked: paint('red', 'Blocked'),
  empty: paint('red', 'No gate passed'),
  interrupted: paint('yellow', 'Interrupted'),
  running: 'Running',
};

/** What the progress lines have not said: everything that did not run, the failures' output, and the total. */
export function renderRunEnd(run: RunView, stateDir: string | null): string[] {
  const cells = run.gates.flatMap((gate) => gate.cells);
  const notRun = run.gates.flatMap(({ id, reason, cells }) => {
    const idle = cells.filter(({ status }) => status === 'skipped' || status === 'not_attempted');
    const reasons = cells.length === 0 ? [reason] : [...new Set(idle.map((cell) => cell.reason))];
    return reasons.map((each) => {
      const repos = idle.filter((cell) => cell.reason === each).flatMap(({ repo }) => repo ?? []);
      return `${statusMark('skipped')} ${id}${repos.length > 0 && repos.length < cells.length ? ` in ${listOf(repos)}` : ''}  ${paint('dim', each ?? '')}`;
    });
  });
  const details = cells.flatMap(({ check, repo, status, reason, next, tail, logged, stage, report }) => {
    if (status === 'stale')
      return section(`${check} is stale`, [
        `  ${reason}`,
        stage
          ? '  It wrote on the stage. If that is wanted, run its command in your checkout and commit the result.'
          : '  Commit what the gate wrote, if that is wanted, and run it again.',
        '  Untracked files that it writes on every run belong in .gitignore, or under its "outputs".',
      ]);
    const output = [
      ...(report ? failedTestLines(report, repo, '  ', `deck gate tests ${quote(check)} --run ${run.id}`) : []),
      ...(tail && !explainsFailure(report) ? tail.split('\n') : []).map((line) => `  │ ${line}`),
      ...(stateDir && logged ? [`  ${logFile(stateDir, run.id, check)}`] : []),
    ];
    if (status === 'blocked') return section(`${check} could not run`, [`  ${reason}. ${next ?? ''}`, ...output]);
    if (stage?.as_pinned?.passed === false)
      return section(`${check} passes only linked`, [
        `  With the versions that it pins, ${stage.as_pinned.reason}.`,
        ...output.slice(-1),
      ]);
    return status === 'failed' ? section(`${check} failed: ${reason}`, output) : [];
  });
  const counts = Object.entries(run.counts).map(
    ([status, count]) => `${count} ${status === 'current' ? 'still current' : status.replace('_', ' ')}`,
  );
  return [
    ...notRun,
    ...details,
    ...testsSection(cells),
    ...tableSection(
      'Measured',
      cells.flatMap(({ measured }) => measured.map(describeMeasurement)),
    ),
    '',
    `${isIdleShard(run) ? 'This shard has nothing to run' : OUTCOMES[run.status]}${run.mode === 'base' ? ' on the base' : ''} at level ${run.level}: ${counts.join(', ') || 'no gate applies'}. Run ${run.id}.`,
    ...(run.status === 'stale' && !run.counts.stale
      ? ['A head conflicts with its base, so not every pass counts. The warnings say which.']
      : []),
    paint('dim', `Next: deck bundle --task ${quote(run.task)}`),
  ];
}

export function renderReport(report: GateReport): string[] {
  const rows = report.gates.flatMap(({ id, from_level, status, reason, runs }) => {
    if (status === 'skipped') return [[statusMark(status), from_level, id, paint('dim', reason ?? '')]];
    return runs.map((run) => {
      const note = [run.stale ? `stale: ${run.stale}` : run.reason, run.status === 'failed' && run.log]
        .filter(Boolean)
        .join('  ');
      return [statusMark(run.stale && run.status === 'passed' ? 'stale' : run.status), from_level, run.check, note];
    });
  });
  const executions = report.gates.flatMap(({ runs }) => runs);
  const covered = plural(report.covered_repos.length, 'repository', 'repositories');
  return [
    `Task ${report.task}, level ${report.level}, ${covered}. Last run ${report.run}: ${report.status}.`,
    ...(report.partial_runs ? ['This record spans several runs.'] : []),
    '',
    ...columns(rows),
    ...executions.flatMap(({ check, repo, run, report }) =>
      section(
        `Failed in ${check}`,
        report ? failedTestLines(report, repo, '  ', `deck gate tests ${quote(check)} --run ${run}`) : [],
      ),
    ),
    ...testsSection(executions),
    ...tableSection(
      'Measured',
      report.gates.flatMap(({ measured }) => measured.map(describeMeasurement)),
    ),
  ];
}
