import { plural } from '@/lib/system/words';
import type { Collected, ReportFault } from './collector';
import type { TestCounts } from './schema';

interface Judgement {
  status: 'failed' | 'blocked';
  reason: string;
  next: string | null;
}

const REASONS: Record<ReportFault['kind'], { is: string; next: string }> = {
  missing: { is: 'was not written', next: 'Have the command write it, or correct the gate\'s "reports".' },
  'left over': {
    is: 'is left over from an earlier run',
    next: 'Have the command write it on every run, also where a cache would skip the tests.',
  },
  unreadable: {
    is: 'is unreadable',
    next: 'See in the log whether the runner finished, and let "reports" match nothing but whole reports.',
  },
  'not printed': {
    is: 'holds no TAP, and no tests of Go or Cargo',
    next: 'Have the command print one of these, or correct the gate\'s "reports".',
  },
};

export const describeFault = ({ kind, what, why }: ReportFault): string =>
  `${what} ${REASONS[kind].is}${why ? `: ${why}` : ''}`;

/** Such as `2 of 14 tests failed`. It quotes no output, since reasons go to pull requests. */
export function failedTests(counts: TestCounts | null | undefined): string | null {
  return counts?.failed ? `${counts.failed} of ${plural(counts.passed + counts.failed, 'test')} failed` : null;
}

/** Why a command that exited with 0 has not passed. `counts` is null where it reported no tests. */
export function judgeReports(collected: Collected, counts: TestCounts | null): Judgement | null {
  const failed = failedTests(counts);
  if (failed) {
    const next = 'Mend the tests. If this gate is meant to pass with failing tests, give it "reports: []".';
    return { status: 'failed', reason: `${failed}, though it exited with 0`, next };
  }
  const [fault] = collected.faults;
  if (fault) return { status: 'blocked', reason: describeFault(fault), next: REASONS[fault.kind].next };
  if (!counts || counts.passed > 0 || !collected.tellsAllTests) return null;
  const { skipped } = counts;
  return {
    status: 'blocked',
    reason: `it ran no test${skipped > 0 ? `: ${skipped === 1 ? 'its only one was' : `all ${skipped} were`} skipped` : ''}`,
    next: 'Have it run a test. Where there is none to run, leave the repository out with "only_repos", or give the gate "reports: []".',
  };
}
