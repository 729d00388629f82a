import type { ReactNode } from 'react';
import { visible } from '@/components/diffs/visible';
import { proposalHref } from '@/components/graph/repo/edges';
import { LogTail } from '@/components/runs/log/tail';
import { ButtonLink } from '@/components/ui/button';
import { TextLink } from '@/components/ui/link';
import { More } from '@/components/ui/section';
import type { TestCase } from '@/lib/engine/test-reports/schema';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { groupsOf, listOf, plural, unique } from '@/lib/system/words';
import { Cite, Claim } from './claim';
import { gistOf } from './findings';
import { FileLink, FoldedItem, Item } from './item';
import { BlockerMark } from './marks';
import { fileOfTest, type Reading, tabHref } from './reading';
import { BeforeAfter } from './waiver-parts';

/** Of each kind. A group with only one more is shown whole. */
const BLOCKERS_IN_SIGHT = 2;
const TESTS_IN_SIGHT = 3;

/** Blockers that only wait for a run or a tick, and what several of a kind come to. */
const ROUTINE: Partial<Record<Blocker['kind'], string>> = {
  missing: 'checks have no result',
  stale: 'results no longer hold',
  behind: 'checks passed on an older base',
  criterion: 'criteria wait for a person',
};

export const isRoutine = ({ kind }: Blocker): boolean => kind in ROUTINE;

interface BlockersProps {
  blockers: Blocker[];
  reading: Reading;
  /** Several of a routine kind take one line, since something graver stands above them. */
  brief?: boolean;
}

/** A row for each kind. */
export function Blockers({ blockers, reading, brief = false }: BlockersProps): ReactNode {
  const list = (some: Blocker[]): ReactNode => (
    <ul className="flex flex-col gap-2">
      {some.map((blocker) => (
        <BlockerLine key={blocker.id} blocker={blocker} reading={reading} isFirst={blocker === blockers[0]} />
      ))}
    </ul>
  );
  return groupsOf(blockers, ({ kind }) => kind).map((group) => {
    const [{ kind }] = group;
    if (brief && group.length > 1) {
      return (
        <FoldedItem key={kind} mark={<BlockerMark kind={kind} />} label={`${group.length} ${ROUTINE[kind]}.`}>
          {list(group)}
        </FoldedItem>
      );
    }
    const shown = group.length > BLOCKERS_IN_SIGHT + 1 ? BLOCKERS_IN_SIGHT : group.length;
    return (
      <Item key={kind} mark={<BlockerMark kind={kind} count={group.length} />}>
        {list(group.slice(0, shown))}
        {group.length > shown && (
          <More label={`${group.length - shown} more like these`}>{list(group.slice(shown))}</More>
        )}
      </Item>
    );
  });
}

function BlockerLine({
  blocker,
  reading,
  isFirst,
}: {
  blocker: Blocker;
  reading: Reading;
  isFirst: boolean;
}): ReactNode {
  const { id, kind, why, link, inputs, edit } = blocker;
  const { task, verification, review } = reading.bundle;
  const checks = kind === 'failed' ? verification.gates.flatMap((gate) => gate.checks) : [];
  const failure = checks.find(({ check }) => check === link.check);
  const tests = failure?.report?.failures.slice(0, TESTS_IN_SIGHT) ?? [];
  const moreTests = (failure?.report?.tests?.failed ?? 0) - tests.length;
  const linked = listOf(unique(failure?.stage?.links.map(({ name }) => name) ?? []));
  const secret = review.secrets.find((each) => each.blocker === id);
  const verb = edit ? 'Accept' : 'Waive';
  return (
    <li className="flex flex-col gap-1.5">
      <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
        <p className="min-w-0 flex-1 basis-48">
          <Claim text={why} link={link} gates={verification.gates} />{' '}
          {secret ? (
            <FileLink {...secret} reading={reading} />
          ) : (
            <Cite link={link} task={task.id} ran={kind !== 'blocked'} />
          )}
        </p>
        {reading.may?.waive && inputs && (
          <div className="-my-1 -mr-2 flex gap-1 max-sm:-ml-2 print:hidden">
            {kind === 'drift' && link.repo && <AddEdge id={id} consumer={link.repo} />}
            <ButtonLink
              href={tabHref(reading, reading.tab, 'waive', { waive: id, inputs })}
              aria-label={`${verb} ${id}`}
              variant="ghost"
              size="small"
            >
              {verb}…
            </ButtonLink>
          </div>
        )}
      </div>
      <BeforeAfter edit={edit} />
      {linked && <p className="text-muted">It ran linked to {linked}, in place of what is published.</p>}
      {tests.length > 0 && (
        <ul aria-label="Failed tests" className="divide-y rounded-md border bg-canvas">
          {tests.map((test, index) => (
            <FailedTest key={index} test={test} reading={reading} />
          ))}
          {moreTests > 0 && (
            <li className="px-2.5 py-1 text-xs">
              <TextLink href={tabHref(reading, 'checks', 'tests')}>{plural(moreTests, 'more test')} failed</TextLink>
            </li>
          )}
        </ul>
      )}
      {failure?.tail &&
        tests.length === 0 &&
        (isFirst ? (
          <LogTail text={failure.tail} />
        ) : (
          <More label="Its output">
            <LogTail text={failure.tail} />
          </More>
        ))}
    </li>
  );
}

function FailedTest({ test, reading }: { test: TestCase; reading: Reading }): ReactNode {
  const place = fileOfTest(reading, test) ?? (test.file && { checkout: null, file: test.file });
  return (
    <li className="px-2.5 py-1.5">
      <p className="flex flex-wrap items-baseline justify-between gap-x-3">
        <span className="min-w-0 font-medium">{visible(test.name)}</span>
        {place && <FileLink {...place} line={test.line} reading={reading} />}
      </p>
      {test.message && (
        <pre className="line-clamp-4 whitespace-pre-wrap font-mono text-muted text-xs leading-4.5 max-sm:line-clamp-6">
          {gistOf(test.message)}
        </pre>
      )}
    </li>
  );
}

/** Leads to the preview on the consumer's page. Whoever may waive may also add an edge. */
function AddEdge({ id, consumer }: { id: string; consumer: string }): ReactNode {
  const upstream = id.slice('drift:'.length, -`>${consumer}`.length);
  return (
    <ButtonLink
      href={proposalHref(consumer, { edge: 'add', relation: 'impacted_by', other: upstream })}
      aria-label={`Add the edge from ${upstream} to ${consumer}`}
      size="small"
    >
      Add the edge…
    </ButtonLink>
  );
}
