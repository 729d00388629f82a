import type { ReactNode } from 'react';
import { LogTail } from '@/components/runs/log/tail';
import { ButtonLink } from '@/components/ui/button';
import { More } from '@/components/ui/more';
import { Rows, Section } from '@/components/ui/section';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hasLaterCommits } from '@/lib/engine/bundles/words';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { groupsOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { Cite } from './cite';
import { Claim } from './claim';
import { BeforeAfter } from './edit';
import { BlockerMark } from './marks';

/** Of each kind. A group with only one more is shown whole. */
const IN_SIGHT = 2;

export function Blockers({ bundle, mayWaive }: { bundle: Bundle; mayWaive: boolean }): ReactNode {
  const { task, verdict, verification, frozen } = bundle;
  if (verdict.blockers.length === 0) return null;
  const tails = new Map(verification.gates.flatMap(({ checks }) => checks.map(({ check, tail }) => [check, tail])));
  const list = (blockers: Blocker[]): ReactNode => (
    <ul className="flex flex-col gap-2">
      {blockers.map(({ id, kind, why, link, inputs, edit }) => {
        const tail = kind === 'failed' && tails.get(link.check ?? '');
        const verb = edit ? 'Accept' : 'Waive';
        return (
          <li key={id} className="flex flex-col gap-2">
            <div className="flex items-start justify-between gap-3">
              <p className="wrap-anywhere min-w-0">
                <Claim text={why} link={link} gates={verification.gates} />{' '}
                <Cite link={link} task={task.id} ran={kind !== 'blocked'} />
              </p>
              {mayWaive && inputs && (
                <ButtonLink
                  href={hrefs.bundle(task.id, { waive: id, inputs }, 'waive')}
                  aria-label={`${verb} ${id}`}
                  variant="ghost"
                  size="small"
                  className="-my-1 print:hidden"
                >
                  {verb}…
                </ButtonLink>
              )}
            </div>
            <BeforeAfter edit={edit} />
            {tail && <LogTail text={tail} />}
          </li>
        );
      })}
    </ul>
  );
  return (
    <Section
      id="blockers"
      title={frozen && !hasLaterCommits(verdict.blockers) ? 'What stood in the way' : 'What stands in the way'}
      count={verdict.blockers.length}
    >
      <Rows>
        {groupsOf(verdict.blockers, ({ kind }) => kind).map((group) => {
          const shown = group.length > IN_SIGHT + 1 ? IN_SIGHT : group.length;
          return (
            <li
              key={group[0].kind}
              className="grid gap-x-3 gap-y-1.5 px-3.5 py-3 sm:grid-cols-[8.5rem_1fr] print:break-inside-auto"
            >
              <div>
                <BlockerMark kind={group[0].kind} count={group.length} />
              </div>
              <div className="flex min-w-0 flex-col gap-2">
                {list(group.slice(0, shown))}
                {group.length > shown && (
                  <More label={`${group.length - shown} more like these`}>{list(group.slice(shown))}</More>
                )}
              </div>
            </li>
          );
        })}
      </Rows>
    </Section>
  );
}
