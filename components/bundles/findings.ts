import { fileKey, lineName } from '@/components/diffs/address';
import type { Finding } from '@/components/diffs/layout';
import type { ListedCheckChange } from '@/lib/engine/bundles/review-schema';
import { fileOfTest, type Reading } from './reading';

/** The line that a change to the checks is shown at: its last added one, or else its last removed one. */
export function lineOf({ lines }: ListedCheckChange): string | null {
  const line =
    lines.findLast(({ before }) => before === null) ?? lines.findLast(({ after }) => after === null) ?? lines[0];
  return line ? lineName(line) : null;
}

/** A failure's message without its empty lines, its pointers and its stack. The tab Checks has all of it. */
export const gistOf = (message: string): string =>
  message
    .split('\n')
    .filter((line) => !/^[\s^~]*$|^\s+at /.test(line))
    .join('\n');

function lookOf({ blocks, acknowledged }: ListedCheckChange): Pick<Finding, 'status' | 'label'> {
  if (acknowledged) return { status: 'caveat', label: `Acknowledged by ${acknowledged.actor}` };
  return blocks ? { status: 'weakened', label: 'Check changed' } : { status: 'note', label: 'Note' };
}

/** All that the bundle says of single lines, the gravest first. Under `since`, old lines have other numbers. */
export function findingsOf(reading: Reading, isSince: boolean): Finding[] {
  const { review, verification, verdict } = reading.bundle;
  const secrets = review.secrets.map(({ checkout, file, line, what, blocker }): Finding => {
    const blocks = verdict.blockers.some(({ id }) => id === blocker);
    const text = `This line looks like it holds ${what}, which is masked here.`;
    return {
      file: fileKey(checkout, file),
      line: String(line),
      status: blocks ? 'failed' : 'caveat',
      label: 'Secret',
      text,
    };
  });
  const failures = verification.gates
    .flatMap(({ checks }) => checks.flatMap(({ report }) => report?.failures ?? []))
    .flatMap((test): Finding | [] => {
      const place = fileOfTest(reading, test);
      if (!place) return [];
      const [file, line] = [fileKey(place.checkout, place.file), test.line === null ? null : String(test.line)];
      return {
        file,
        line,
        status: 'failed',
        label: 'Test failed',
        text: test.name,
        detail: test.message && gistOf(test.message),
      };
    });
  const changes = review.check_changes.flatMap((change): Finding | [] => {
    if (change.file === null) return [];
    const line = isSince && lineOf(change)?.startsWith('-') ? null : lineOf(change);
    return { file: fileKey(change.checkout, change.file), line, text: change.summary, ...lookOf(change) };
  });
  return [...secrets, ...failures, ...changes];
}
