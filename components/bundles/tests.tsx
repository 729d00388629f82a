import type { ReactNode } from 'react';
import { fileKey, lineHref } from '@/components/diffs/address';
import { LogTail } from '@/components/runs/log/tail';
import { Tests } from '@/components/runs/tests';
import { More, Rows, Section } from '@/components/ui/section';
import type { TestCase } from '@/lib/engine/test-reports/schema';
import { hrefs } from '@/lib/text/hrefs';
import { fileOfTest, type Reading } from './reading';

/** A row for each check that reported its tests, those with a failure first. */
export function BundleTests({ reading }: { reading: Reading }): ReactNode {
  const reported = reading.bundle.verification.gates
    .flatMap(({ id, checks }) =>
      checks.flatMap(({ report, ...check }) => (report?.tests ? { ...check, id, report } : [])),
    )
    .toSorted((a, b) => b.report.failures.length - a.report.failures.length);
  if (reported.length === 0) return null;
  const placeHref = (test: TestCase): string | null => {
    const place = fileOfTest(reading, test);
    return place && lineHref(reading.place, fileKey(place.checkout, place.file), test.line);
  };
  return (
    <Section id="tests" title="Tests">
      <Rows>
        {reported.map(({ id, check, repo, run, report, tail }) => (
          <li key={check} className="grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[15rem_minmax(0,1fr)]">
            <p className="wrap-anywhere">
              <span className="font-medium">{id}</span> {repo && <span className="text-muted">in {repo}</span>}
            </p>
            <div className="flex min-w-0 flex-col gap-2.5">
              <Tests
                {...{ report, repo, placeHref }}
                listHref={run ? (status) => hrefs.run(run, { check, tests: status }, 'tests') : undefined}
              />
              {tail && (
                <More label="Its output">
                  <LogTail text={tail} />
                </More>
              )}
            </div>
          </li>
        ))}
      </Rows>
    </Section>
  );
}
