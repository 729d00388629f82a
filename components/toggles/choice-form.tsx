'use client';

import type { ReactNode } from 'react';
import { Field, Input, Textarea } from '@/components/ui/fields';
import { useForm } from '@/components/ui/use-form';
import type { Option } from '@/lib/engine/toggles/questions';
import { submitChoice } from './actions';
import { ChoicesForm, type Layers, PICKS, Pick } from './form-parts';
import { type InitialReply, PICK } from './form-state';

interface ChoiceFormProps {
  id: string;
  /** The catalog's question while it is pending. */
  legend: string;
  options: Option[];
  /** Says what may be typed, where there is no list of values. */
  typed: string | null;
  layers: Layers;
  initial: InitialReply;
}

/** A click into a box inside a label does not reach the label's radio. */
function selectOwnRadio({ currentTarget }: { currentTarget: HTMLInputElement }): void {
  const radio = currentTarget.closest('label')?.querySelector('input');
  if (currentTarget.value && !radio?.checked) radio?.click();
}

export function ChoiceForm({ id, legend, options, typed, layers, initial }: ChoiceFormProps): ReactNode {
  const sending = useForm(submitChoice, initial);
  const state = sending.reply?.value ?? initial.value;
  const { fields } = state;
  const picked = fields[`pick.${id}`] ?? (typed ? PICK.typed : undefined);
  return (
    <ChoicesForm label="Change" save="Save" state={state} sending={sending} layers={layers}>
      <div className="flex flex-col gap-3 p-4">
        <fieldset className="min-w-0">
          <legend className="mb-1.5 font-medium">{legend}</legend>
          <div className={PICKS}>
            {typed && (
              <Pick id={id} pick={PICK.typed} picked={picked} label={typed}>
                <Input
                  name={`typed.${id}`}
                  aria-label="Value"
                  onInput={selectOwnRadio}
                  defaultValue={fields[`typed.${id}`]}
                  autoComplete="off"
                  className="mt-1 w-full"
                />
              </Pick>
            )}
            {options.map(({ value, label, description }) => (
              <Pick key={value} id={id} pick={`=${value}`} picked={picked} label={label} code={value}>
                {description}
              </Pick>
            ))}
            <Pick id={id} pick={PICK.withdraw} picked={picked} label="Withdraw">
              Removes this layer's value and reason. The next layer down then applies.
            </Pick>
          </div>
        </fieldset>
        <Field label="Reason" hint="It is shown beside the value, here and in every bundle that the value applies to.">
          <Textarea
            name={`why.${id}`}
            rows={2}
            defaultValue={fields[`why.${id}`]}
            placeholder="Why this value, and not another?"
          />
        </Field>
      </div>
    </ChoicesForm>
  );
}
