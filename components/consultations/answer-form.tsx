'use client';

import clsx from 'clsx';
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Badge } from '@/components/ui/badge';
import { buttonClass } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Textarea, Tick } from '@/components/ui/fields';
import { Form, InSight, Refusal, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import type { ConsultationState } from '@/lib/engine/consultations/consultation';
import type { Reply } from '@/lib/server/form-reply';
import { plural } from '@/lib/system/words';
import { type SentAnswers, sendAnswers } from './actions';

const LastSent = createContext<Reply<SentAnswers> | null>(null);

interface AnswerFormProps {
  mayAnswer: boolean;
  /** Whether a question still waits for this person. */
  isDue: boolean;
  children: ReactNode;
}

/** One form around a question, or around all those of a round. */
export function AnswerForm({ mayAnswer, isDue, children }: AnswerFormProps): ReactNode {
  const sending = useForm(sendAnswers);
  const { reply } = sending;
  const sent = reply?.value ?? null;
  return (
    <Form sending={sending} label="Answers" refusal="placed" className="group/answers flex flex-col gap-4">
      <LastSent value={reply}>{children}</LastSent>
      {(mayAnswer || reply) && (
        <div
          className={clsx(
            'sticky bottom-0 -mx-4 flex-wrap items-center justify-between gap-3 border-t bg-surface px-4 py-3 sm:mx-0 sm:rounded-t-lg sm:border-x print:hidden',
            isDue || reply ? 'flex' : 'hidden group-has-[[data-fields][open]]/answers:flex',
          )}
        >
          <Refusal reply={reply} />
          <p role="status" className={clsx('flex-1', sent?.refused.length ? 'font-medium text-bad' : 'text-muted')}>
            {!reply?.error && describeSent(sent)}
          </p>
          <Submit variant="primary" className="min-w-28 max-sm:h-11">
            Send
          </Submit>
        </div>
      )}
    </Form>
  );
}

function describeSent(sent: SentAnswers | null): string {
  if (!sent) return 'What you leave blank stays as it is.';
  const { saved, refused } = sent;
  if (saved + refused.length === 0) return 'Nothing was sent. Choose or write an answer first.';
  const parts = [
    saved && `Saved ${plural(saved, 'answer')}.`,
    refused.length && `${refused.length} not saved: see above.`,
  ];
  return parts.filter(Boolean).join(' ');
}

interface FieldsProps {
  id: string;
  state: ConsultationState;
  version: number;
  mayAnswer: boolean;
  mayDelegate: boolean;
  options: { value: string; description: ReactNode; recommended: boolean }[];
}

export function AnswerFields(props: FieldsProps): ReactNode {
  const sent = use(LastSent)?.value;
  const kept = sent?.refused.find(({ id }) => id === props.id);
  return props.mayAnswer || kept ? <Fields key={sent?.saves[props.id]} {...props} kept={kept} /> : null;
}

function Fields({
  id,
  options,
  mayDelegate,
  kept,
  ...now
}: FieldsProps & { kept?: SentAnswers['refused'][number] }): ReactNode {
  const reply = use(LastSent);
  // From the first touch on, a live refresh changes neither the fields nor the version that they answer.
  const [touched, setTouched] = useState(kept ? { state: now.state, version: kept.seen } : null);
  // A refusal has told them of the version that is there now.
  if (kept && touched?.version !== kept.seen) setTouched({ state: now.state, version: kept.seen });
  const touch = (): void => setTouched((earlier) => earlier ?? { state: now.state, version: now.version });
  const box = useRef<HTMLDetailsElement>(null);
  const noticeEarlyTyping = useEffectEvent(() => {
    if (box.current?.querySelector(':checked, textarea:not(:placeholder-shown)')) touch();
  });
  useEffect(() => noticeEarlyTyping(), []);

  const { state, version } = touched ?? now;
  const isDecided = state === 'decided' || state === 'vetoed';
  const isVeto = isDecided && (kept?.isVeto ?? true);
  const offersDelegation = mayDelegate && (state === 'open' || state === 'answered');
  const choice = (value: string, label: ReactNode, description?: ReactNode): ReactNode => (
    <label
      key={value}
      className="flex cursor-pointer gap-3 rounded-lg border border-line-strong px-3 py-2.5 hover:bg-subtle has-checked:border-accent has-checked:bg-accent-soft"
    >
      <Tick type="radio" name={`choice:${id}`} value={value} className="mt-0.75 size-4 shrink-0" />
      <div className="wrap-anywhere min-w-0">
        <span className="flex flex-wrap items-center gap-x-2 font-medium text-base">{label}</span>
        <div className="text-muted">{description}</div>
      </div>
    </label>
  );
  const hasChoices = !isVeto && (options.length > 0 || offersDelegation);
  return (
    <details ref={box} data-fields open={state === 'open' || touched !== null} onInput={touch} className="print:hidden">
      <summary
        className={
          state === 'open' || kept
            ? 'hidden'
            : clsx(
                buttonClass({ variant: isVeto ? 'danger' : 'secondary' }),
                '[&::-webkit-details-marker]:hidden [[open]>&]:mb-3',
              )
        }
      >
        {isVeto ? 'Veto…' : state === 'delegated' ? 'Answer it yourself…' : 'Change the answer…'}
      </summary>
      <div className="flex flex-col gap-3">
        {kept && reply && !reply.error && (
          <InSight reply={reply}>
            <ErrorState error={kept.error} />
          </InSight>
        )}
        <HiddenFields values={{ id, [`seen:${id}`]: String(version), [`veto:${id}`]: isVeto ? 'yes' : null }} />
        {hasChoices && (
          <div role="radiogroup" aria-label="Options" className="flex flex-col gap-2">
            {options.map(({ value, description, recommended }) =>
              choice(
                `option:${value}`,
                <>
                  {value} {recommended && <Badge tone="accent">Recommended</Badge>}
                </>,
                description,
              ),
            )}
            {offersDelegation && choice('delegate', 'You decide', 'The agent decides, and you can veto it.')}
            {choice('own', options.length > 0 ? 'Something else' : 'My own answer')}
          </div>
        )}
        <Field label={isVeto ? 'What do you want instead?' : 'In your own words'}>
          <Textarea
            name={`text:${id}`}
            rows={2}
            placeholder={
              isVeto
                ? 'The bundle is blocked until the agent follows it.'
                : hasChoices
                  ? 'An answer, or a note on your choice'
                  : 'Your answer'
            }
          />
        </Field>
      </div>
    </details>
  );
}
