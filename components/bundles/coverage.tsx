import type { ReactNode } from 'react';
import { More, Rows, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import type { RepoCoverage } from '@/lib/engine/bundles/review-schema';
import { percent } from '@/lib/engine/verdict/review-blockers';
import { plural } from '@/lib/system/words';
import { FileLink } from './item';
import { Meter } from './marks';
import type { Reading } from './reading';

const FILES_IN_SIGHT = 6;

export function Coverage({ reading }: { reading: Reading }): ReactNode {
  const { coverage } = reading.bundle.review;
  if (coverage.length === 0) return null;
  return (
    <Section
      id="coverage"
      title="Coverage of the change"
      description="Of the added lines that can be run, those that a test ran."
    >
      <Rows>
        {coverage.map((each) => (
          <RepoRow key={each.repo} coverage={each} reading={reading} />
        ))}
      </Rows>
    </Section>
  );
}

function RepoRow({ coverage, reading }: { coverage: RepoCoverage; reading: Reading }): ReactNode {
  const { repo, checkout, total, floor, covered, missed, files, unknown, unknown_count } = coverage;
  const row = (file: string, line: number | undefined, words: string): ReactNode => (
    <li key={file}>
      <FileLink {...{ checkout, file, line, reading }} /> <span className="ml-1 text-muted text-xs">{words}</span>
    </li>
  );
  const rows = [
    ...files.map((each) => row(each.file, each.lines[0], `no test ran ${plural(each.missed, 'line')}`)),
    ...unknown.map((file) => row(file, undefined, 'coverage unknown: no report has it')),
  ];
  return (
    <li className="wrap-anywhere grid gap-x-4 gap-y-1 px-3.5 py-2.5 sm:grid-cols-[15rem_1fr]">
      <div className="min-w-0">
        <p className="font-medium">{repo}</p>
        <p className="text-faint text-xs">
          {[total !== null && `${percent(total)} of all its lines`, floor > 0 && `at least ${floor}% is required`]
            .filter(Boolean)
            .join(' · ')}
        </p>
      </div>
      <div className="flex min-w-0 flex-col gap-1">
        {total === null ? (
          <StatusMark status="unknown">No current result measures it</StatusMark>
        ) : covered + missed > 0 ? (
          <Meter part={covered} whole={covered + missed}>
            {covered} of {plural(covered + missed, 'added line')}
          </Meter>
        ) : (
          <p className="text-muted">Its reports have none of the added lines.</p>
        )}
        {rows.length > 0 && <ul>{rows.slice(0, FILES_IN_SIGHT)}</ul>}
        {rows.length > FILES_IN_SIGHT && (
          <More label={plural(rows.length - FILES_IN_SIGHT, 'more file')}>
            <ul>{rows.slice(FILES_IN_SIGHT)}</ul>
          </More>
        )}
        {unknown_count > unknown.length && (
          <p className="text-muted text-xs">No report has {plural(unknown_count - unknown.length, 'more file')}.</p>
        )}
      </div>
    </li>
  );
}
