import type { ComponentProps, ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Markdown } from '@/components/ui/markdown';
import { Page, PageHeader } from '@/components/ui/page';
import { type Status, StatusMark } from '@/components/ui/status';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { ConsultationReply, ConsultationState, ConsultationView } from '@/lib/engine/consultations/consultation';
import { authorOf, repliesOf, vetoBehindDecision, vetoedDecision } from '@/lib/engine/consultations/consultation';
import type { StageSummary } from '@/lib/engine/consultations/stages';
import { RISK_WORDS } from '@/lib/engine/consultations/stages';
import { hrefs } from '@/lib/text/hrefs';

/** A page under the inbox: one column, narrow enough to read. */
export function ConsultationPage({
  children,
  trail = [],
  ...header
}: ComponentProps<typeof PageHeader> & { children: ReactNode }): ReactNode {
  return (
    <Page>
      <div className="mx-auto flex w-full max-w-3xl flex-col gap-5">
        <PageHeader {...header} trail={[{ label: 'Questions', href: hrefs.questions() }, ...trail]} />
        {children}
      </div>
    </Page>
  );
}

const STATES: Record<ConsultationState, [Status, string]> = {
  open: ['unknown', 'Open'],
  delegated: ['pending', 'Delegated'],
  decided: ['caveat', 'Decided by the agent'],
  vetoed: ['blocked', 'Vetoed'],
  answered: ['passed', 'Answered'],
};

export function StateMark({ entry: { kind, state } }: { entry: ConsultationView }): ReactNode {
  // The agent's word, which deck has not checked, so it is not green.
  if (kind === 'fact') return <Badge>Fact</Badge>;
  const [status, word] = STATES[state];
  return (
    <StatusMark status={status}>
      {kind === 'constraint' && state === 'decided' ? 'Proposed constraint' : word}
    </StatusMark>
  );
}

/** Only while it matters: until there is an answer. */
export function WeightBadge({ entry: { status, weight, kind } }: { entry: ConsultationView }): ReactNode {
  if (status !== 'open' || kind !== 'question') return null;
  return <Badge tone={weight === 'blocking' ? 'bad' : 'neutral'}>{weight ?? 'not classified'}</Badge>;
}

const APPROVALS: Record<StageSummary['approval'], [Status, string]> = {
  not_needed: ['not_applicable', 'Needs no approval'],
  waiting: ['pending', 'Waits for approval'],
  approved: ['passed', 'Approved'],
  lapsed: ['stale', 'Changed since approval'],
  change_requested: ['caveat', 'Change requested'],
  stopped: ['blocked', 'Stopped'],
};

export function ApprovalMark({ approval }: { approval: StageSummary['approval'] }): ReactNode {
  const [status, word] = APPROVALS[approval];
  return (
    <StatusMark status={status} pill>
      {word}
    </StatusMark>
  );
}

export const STAGE_TITLES = { intent: 'Intent', spec: 'Spec' } as const;

/** The start of a text, for a title or a row. */
export function excerpt(text: string, most = 160): string {
  const letters = [...text.replace(/\s+/g, ' ')];
  return letters.length > most ? `${letters.slice(0, most).join('')}…` : letters.join('');
}

const VERBS: Record<ConsultationReply['kind'], string> = {
  answer: 'answered',
  delegate: 'left it to the agent',
  decide: 'decided',
  veto: 'vetoed it, and wants instead',
};

export function ReplyText(reply: ConsultationReply): ReactNode {
  const { kind, recorded_by, at, text } = reply;
  return (
    <>
      <p className="wrap-anywhere text-faint text-xs">
        <span className="font-medium text-muted">{authorOf(reply) ?? 'Somebody'}</span> {VERBS[kind]} · <Time at={at} />
        {recorded_by && ` · recorded by ${recorded_by}`}
      </p>
      {text && <Markdown text={text} className="text-base" />}
    </>
  );
}

/** What holds now. Nothing for an open question. A decision that replies to a veto comes with that veto. */
export function CurrentAnswer({ entry }: { entry: ConsultationView }): ReactNode {
  const { kind, state, question, answer, risk, source } = entry;
  const [last, veto] = [repliesOf(entry).at(-1), vetoBehindDecision(entry)];
  if (state === 'open' || !last) return null;
  if (answer === question && kind !== 'question' && !veto) {
    return (
      <p className="wrap-anywhere text-muted">
        {risk ? (
          `Proposed by ${authorOf(last)}, against ${RISK_WORDS[risk]}.`
        ) : (
          <>
            Source: <Code>{source}</Code>
          </>
        )}
      </p>
    );
  }
  const overruled = veto && vetoedDecision(entry, veto);
  return (
    <div data-current-answer className="flex min-w-0 flex-col gap-2 rounded-lg bg-subtle px-3 py-2">
      {veto && (
        <div className="flex flex-col gap-0.5 border-bad border-l-2 pl-2.5">
          {overruled?.text && <p className="wrap-anywhere text-faint line-through">{excerpt(overruled.text)}</p>}
          <ReplyText {...veto} />
        </div>
      )}
      <div className="flex min-w-0 flex-col gap-0.5">
        <ReplyText {...last} />
      </div>
    </div>
  );
}
