'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Input, Tick } from '@/components/ui/fields';
import { TextLink } from '@/components/ui/link';
import { useForm } from '@/components/ui/use-form';
import { hrefs } from '@/lib/text/hrefs';

import { submitAnswers } from './actions';
import { ChoicesForm, type Layers, PICKS, Pick } from './form-parts';
import { type FormState, type PendingQuestion, PICK } from './form-state';
import { Risk } from './value';

interface AnswerFormProps {
  initial: FormState;
  questions: PendingQuestion[];
  layers: Layers;
  empty: ReactNode;
}

/** A question that someone else answers meanwhile stays in the form, so that nothing typed is lost. */
export function AnswerForm({ initial, questions: asked, layers, empty }: AnswerFormProps): ReactNode {
  const sending = useForm<FormState>(submitAnswers, { ok: false, value: { ...initial, questions: asked } });
  const state = sending.reply?.value ?? initial;
  const { questions: first = [] } = state;
  const pending = new Set(asked.map(({ id }) => id));
  const questions = [...new Map([...first, ...asked].map((each) => [each.id, each])).values()];
  if (questions.length === 0) return empty;
  return (
    <ChoicesForm label="Answers" save="Save the answers" state={state} sending={sending} layers={layers}>
      {questions.map(({ id, header, question, risk, options, note }) => {
        const picked = state.fields[`pick.${id}`] ?? PICK.later;
        return (
          <fieldset
            key={id}
            aria-label={question}
            className="grid min-w-0 gap-x-6 gap-y-2 p-4 lg:grid-cols-[1fr_2.4fr]"
          >
            <div className="flex min-w-0 flex-col items-start gap-1">
              <p className="font-medium text-base">{question}</p>
              <p className="flex flex-wrap items-center gap-x-3 text-xs">
                <TextLink href={hrefs.toggle(id, state.view)}>{header}</TextLink> <Risk risk={risk} />
              </p>
              {note && <p className="wrap-anywhere text-faint text-xs">{note}</p>}
              {!pending.has(id) && <Badge tone="warn">No longer pending</Badge>}
            </div>
            <div className="flex min-w-0 flex-col gap-2">
              <div className={PICKS}>
                {options.map(({ value, label, description }) => (
                  <Pick key={value} id={id} pick={`=${value}`} picked={picked} label={label} code={value}>
                    {description}
                  </Pick>
                ))}
              </div>
              <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
                <Input
                  name={`why.${id}`}
                  aria-label="Reason"
                  placeholder="Why this answer?"
                  defaultValue={state.fields[`why.${id}`]}
                  autoComplete="off"
                  className="flex-1 basis-48"
                />
                <label className="flex items-center gap-2 text-muted">
                  <Tick
                    type="radio"
                    name={`pick.${id}`}
                    value={PICK.later}
                    defaultChecked={picked === PICK.later}
                    className="size-4"
                  />
                  Skip for now
                </label>
              </div>
            </div>
          </fieldset>
        );
      })}
    </ChoicesForm>
  );
}
