import type { ReactNode } from 'react';
import { Command } from '@/components/ui/command';
import { More } from '@/components/ui/more';
import { Rows, Section } from '@/components/ui/section';
import { Message } from '@/components/ui/text';
import type { Step, Verdict } from '@/lib/engine/verdict/schema';
import { Cite } from './cite';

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

function StepRow({
  task,
  number,
  title,
  detail,
  command,
  link,
  blockers,
}: Step & { task: string; number: number }): ReactNode {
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
