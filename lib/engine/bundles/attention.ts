import { percent } from '@/lib/engine/verdict/review-blockers';
import { capitalize, listOf, plural } from '@/lib/system/words';
import type { ListedCheckChange, RepoCoverage } from './review-schema';
import type { Bundle, CheckState } from './schema';

/** One thing that deserves a reviewer's eyes. */
export interface Attention {
  kind: 'check_change' | 'secret' | 'failed_test' | 'uncovered' | 'coverage_unknown' | 'flaky' | 'note';
  /** `bad` stands in the way, `warn` does not, and `neutral` has been seen to or is only told of. */
  tone: 'bad' | 'warn' | 'neutral';
  text: string;
  repo: string | null;
  /** Where it is in the diff, by the checkout's name and the path from its top. */
  place?: { checkout: string; file: string; line: number | null };
  /** The check that tells more. */
  check?: CheckState;
  change?: ListedCheckChange;
}

/** Changes to the checks come first. The page and the Markdown open with this. */
export function attentionOf({ review, verification, verdict }: Bundle): Attention[] {
  const checks = verification.gates.flatMap((gate) => gate.checks);
  const waived = new Set(verdict.waivers.map(({ blocker }) => blocker));
  const changes = review.check_changes.map(ofCheckChange);
  return [
    ...changes.filter(({ tone }) => tone === 'bad'),
    ...changes.filter(({ kind, tone }) => kind === 'check_change' && tone !== 'bad'),
    ...review.secrets.map(
      ({ what, repo, checkout, file, line, commit, blocker }): Attention => ({
        ...{ kind: 'secret', repo, place: { checkout, file, line: commit ? null : line } },
        tone: blocker && !waived.has(blocker) ? 'bad' : 'warn',
        text: `${commit ? `The commit ${commit}` : 'The change'} adds what looks like ${what}.`,
      }),
    ),
    ...checks.flatMap(ofTests),
    ...review.coverage.flatMap(ofCoverage),
    ...changes.filter(({ kind }) => kind === 'note'),
  ];
}

function ofCheckChange(change: ListedCheckChange): Attention {
  const { blocks, acknowledged, summary, repo, checkout, file, lines } = change;
  const line = lines.find(({ before }) => before === null)?.after ?? null;
  return {
    ...{ kind: blocks ? 'check_change' : 'note', text: summary, repo, change },
    tone: blocks && !acknowledged ? 'bad' : 'neutral',
    ...(file !== null && { place: { checkout, file, line } }),
  };
}

function ofTests(check: CheckState): Attention[] {
  const { report, repo, waived } = check;
  const named = (tests: readonly { name: string }[], count = tests.length): string => {
    const shown = tests.slice(0, 2).map(({ name }) => `"${name}"`);
    return [...shown, ...(count > shown.length ? [`${count - shown.length} more`] : [])].join(
      count > 2 ? ', ' : ' and ',
    );
  };
  const [failed, flaky] = [report?.tests?.failed ?? 0, report?.flaky ?? []];
  const items: Attention[] = [];
  if (report && failed > 0) {
    const text = `${plural(failed, 'test fails', 'tests fail')}: ${named(report.failures, failed)}.`;
    items.push({ kind: 'failed_test', tone: waived ? 'warn' : 'bad', text, repo, check });
  }
  if (flaky.length > 0) {
    const text = `${named(flaky)} failed and then passed on the same code.`;
    items.push({ kind: 'flaky', tone: 'warn', text, repo, check });
  }
  return items;
}

function ofCoverage({
  repo,
  checkout,
  covered,
  missed,
  files: [worst],
  unknown,
  unknown_count,
}: RepoCoverage): Attention[] {
  const items: Attention[] = [];
  if (worst) {
    const text = `No test ran ${missed} of the ${plural(covered + missed, 'added line')} that can be run.`;
    const place = { checkout, file: worst.file, line: worst.lines[0] ?? null };
    items.push({ kind: 'uncovered', tone: 'warn', text, repo, place });
  }
  if (unknown[0] !== undefined) {
    const which = unknown_count > 1 ? `${unknown_count} changed files` : 'a changed file';
    const text = `The coverage of ${which} is unknown.`;
    items.push({
      kind: 'coverage_unknown',
      tone: 'warn',
      text,
      repo,
      place: { checkout, file: unknown[0], line: null },
    });
  }
  return items;
}

/** Such as "api: src/tax.js:12". */
export function describeAttentionPlace({ repo, place }: Pick<Attention, 'repo' | 'place'>): string {
  return [repo, place && `${place.file}${place.line === null ? '' : `:${place.line}`}`].filter(Boolean).join(': ');
}

export function describeCoverage({ total, floor, covered, missed, unknown_count }: RepoCoverage): string {
  const parts = [
    covered + missed > 0 && `${covered} of ${plural(covered + missed, 'added line')} ran`,
    unknown_count > 0 && `${plural(unknown_count, 'changed file is', 'changed files are')} unknown`,
    total === null ? 'nothing measures it' : `${percent(total)} of all lines ran`,
    floor > 0 && `the floor is ${floor}%`,
  ];
  return `${capitalize(parts.filter(Boolean).join(', '))}.`;
}

export function describeOwner({ changed, reached }: Bundle['review']['owners'][number]): string {
  const parts = [
    changed.length > 0 && listOf(changed.map(({ repo, files }) => `${plural(files, 'changed file')} in ${repo}`)),
    reached.length > 0 && `${listOf(reached)}, which the change reaches`,
  ];
  return parts.filter(Boolean).join('; ');
}
