import type { ReactNode } from 'react';
import { proposalHref } from '@/components/graph/repo/edges';
import { LogTail } from '@/components/runs/log/tail';
import { ButtonLink } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { ListSection, More, Rows, Section } from '@/components/ui/section';
import { StatusIcon } from '@/components/ui/status';
import { Message } from '@/components/ui/text';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { hasLaterCommits } from '@/lib/engine/bundles/words';
import type { Blocker, Caveat, Step, Verdict } from '@/lib/engine/verdict/schema';
import { groupsOf, listOf, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { Cite, Claim, LadderHint } from './claim';
import { BlockerMark } from './marks';
import { BeforeAfter } from './waiver-parts';

/** Of each kind. A group with only one more is shown whole. */
const BLOCKERS_IN_SIGHT = 2;

export function Blockers({ bundle, mayWaive }: { bundle: Bundle; mayWaive: boolean }): ReactNode {
  const { task, verdict, verification, frozen } = bundle;
  if (verdict.blockers.length === 0) return null;
  const checks = new Map(verification.gates.flatMap((gate) => gate.checks.map((each) => [each.check, each])));
  const list = (blockers: Blocker[]): ReactNode => (
    <ul className="flex flex-col gap-2">
      {blockers.map(({ id, kind, why, link, inputs, edit }) => {
        const failure = kind === 'failed' ? checks.get(link.check ?? '') : undefined;
        const linked = listOf(unique(failure?.stage?.links.map(({ name }) => name) ?? []));
        const verb = edit ? 'Accept' : 'Waive';
        return (
          <li key={id} className="flex flex-col gap-2">
            <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
              <p className="wrap-anywhere min-w-0 flex-1 basis-48">
                <Claim text={why} link={link} gates={verification.gates} />{' '}
                <Cite link={link} task={task.id} ran={kind !== 'blocked'} />
              </p>
              {mayWaive && inputs && (
                <div className="-my-1 flex gap-1 print:hidden">
                  {kind === 'drift' && link.repo && <AddEdge id={id} consumer={link.repo} />}
                  <ButtonLink
                    href={hrefs.bundle(task.id, { waive: id, inputs }, 'waive')}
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
            {linked && (
              <p className="wrap-anywhere text-muted">It ran linked to {linked}, in place of what is published.</p>
            )}
            {failure?.tail && <LogTail text={failure.tail} />}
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
          const shown = group.length > BLOCKERS_IN_SIGHT + 1 ? BLOCKERS_IN_SIGHT : group.length;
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

const STEPS_IN_SIGHT = 6;

export function Steps({ task, verdict: { steps, headline, blockers } }: { task: string; verdict: Verdict }): ReactNode {
  if (steps.length === 0) return null;
  // The verdict and the list of failures say these already.
  const said = new Set([headline, ...blockers.filter(({ kind }) => kind === 'failed').map(({ why }) => why)]);
  const rows = steps.map((step, index) => (
    <StepRow
      key={`${step.title} ${step.blockers[0]}`}
      {...step}
      task={task}
      number={index + 1}
      detail={said.has(step.detail ?? '') ? null : step.detail}
    />
  ));
  // The last step has the command, so the middle is what folds.
  const folded = rows.length > STEPS_IN_SIGHT ? rows.splice(3, rows.length - 4) : [];
  return (
    <Section id="steps" title="The shortest way to READY">
      <Rows ordered>
        {rows.slice(0, -1)}
        {folded.length > 0 && (
          <li className="px-3.5 py-2">
            <More label={`${folded.length} more steps`}>
              <ol className="-mx-3.5 divide-y">{folded}</ol>
            </More>
          </li>
        )}
        {rows.at(-1)}
      </Rows>
    </Section>
  );
}

function StepRow(props: Step & { task: string; number: number }): ReactNode {
  const { task, number, title, detail, command, link, blockers } = props;
  const cite = <Cite link={link} task={task} ran={!blockers[0]?.startsWith('blocked:')} />;
  return (
    <li value={number} className="flex gap-3 px-3.5 py-3">
      <span className="grid h-5.5 min-w-5.5 shrink-0 place-items-center rounded-full bg-accent-soft px-1 font-semibold text-accent text-xs tabular-nums">
        {number}
      </span>
      <div className="wrap-anywhere flex min-w-0 flex-col gap-1">
        <p>
          <span className="mr-1 font-medium text-base">
            <Message text={title} />
          </span>{' '}
          {!detail && !command && cite}
        </p>
        {detail && (
          <p className="text-muted">
            <Message text={detail} /> {cite}
          </p>
        )}
        {command && <Command>{command}</Command>}
      </div>
    </li>
  );
}

/** A lowered level, and how an unverified task ended, stand in the verdict instead. */
export const listedCaveats = ({ caveats, headline }: Verdict): Caveat[] =>
  caveats.filter(({ kind, text }) => kind !== 'lowered' && text !== headline);

export function Caveats({ bundle: { task, verdict, verification } }: { bundle: Bundle }): ReactNode {
  const caveats = listedCaveats(verdict);
  return (
    <ListSection
      id="caveats"
      title="Caveats"
      description="What was not checked, and what else to know. None of it is a blocker."
    >
      {caveats.map(({ kind, text, link }) => (
        <li key={text} className="flex gap-2.5 px-3.5 py-2.5">
          <span className="pt-0.75">
            <StatusIcon status="caveat" />
          </span>
          <div className="wrap-anywhere min-w-0">
            <p>
              <Claim text={text} link={link} gates={verification.gates} /> <Cite link={link} task={task.id} />
            </p>
            {kind === 'rungs' && !verdict.lowered && <LadderHint ladder={verification.ladder} />}
          </div>
        </li>
      ))}
    </ListSection>
  );
}
