'use client';

import type { ReactNode } from 'react';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import type { Weight } from '@/lib/engine/consultations/consultation';
import { defer } from './actions';

const LABELS: Record<Weight, string> = {
  blocking: 'Mark as blocking',
  design: 'Mark as a design choice',
  deferrable: 'Mark as deferrable',
};

export function ClassifyForm({ id, weights }: { id: string; weights: Weight[] }): ReactNode {
  return (
    <ActionForm label="Weight" action="ask.classify" className="flex flex-col gap-2">
      <HiddenFields values={{ id }} />
      <div className="flex flex-wrap gap-2">
        {weights.map((weight) => (
          <Submit key={weight} name="weight" value={weight}>
            {LABELS[weight]}
          </Submit>
        ))}
      </div>
    </ActionForm>
  );
}

export function DeferForm({ id, decision }: { id: string; decision: string | null }): ReactNode {
  return (
    <ActionForm label="Make it a task" action={defer} className="flex flex-col gap-3 rounded-lg border p-4">
      <HiddenFields values={{ id }} />
      <Field label="The answer that the task is to bring" hint="It becomes the task's criterion.">
        <Input name="expect" defaultValue={decision ?? ''} />
      </Field>
      <Field label="Tasks that need it" hint="Ids, with commas between them. Each will wait for the new task.">
        <Input name="needed_by" autoCapitalize="none" />
      </Field>
      <Field label="Board" hint="Only needed where several boards can take a task.">
        <Input name="to" autoCapitalize="none" />
      </Field>
      <Submit className="w-fit">Make it a task</Submit>
    </ActionForm>
  );
}
