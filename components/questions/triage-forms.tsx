'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import type { Weight } from '@/lib/engine/consultations/consultation';
import { classify, defer } from './triage-actions';

const LABELS: Record<Weight, string> = {
  blocking: 'Mark as blocking',
  design: 'Mark as a design choice',
  deferrable: 'Mark as deferrable',
};

export function ClassifyForm({ id, weights }: { id: string; weights: Weight[] }): ReactNode {
  const [error, action, pending] = useActionState(classify, null);
  return (
    <form action={action} className="flex flex-col gap-2">
      <HiddenFields values={{ id }} />
      {error && <ErrorState error={error} />}
      <div className="flex flex-wrap gap-2">
        {weights.map((weight) => (
          <Button key={weight} type="submit" name="weight" value={weight} disabled={pending}>
            {LABELS[weight]}
          </Button>
        ))}
      </div>
    </form>
  );
}

export function DeferForm({ id, decision }: { id: string; decision: string | null }): ReactNode {
  const [refusal, action, pending] = useActionState(defer, null);
  return (
    <form action={action} className="flex flex-col gap-3 rounded-lg border p-4">
      <HiddenFields values={{ id }} />
      {refusal && <ErrorState error={refusal.error} />}
      <Field label="The answer that the task is to bring" hint="It becomes the task's criterion.">
        <Input name="expect" defaultValue={refusal?.expect ?? decision ?? ''} />
      </Field>
      <Field label="Tasks that need it" hint="Ids, with commas between them. Each will wait for the new task.">
        <Input name="needed_by" defaultValue={refusal?.neededBy} autoCapitalize="none" />
      </Field>
      <Field label="Board" hint="Only needed where several boards can take a task.">
        <Input name="to" defaultValue={refusal?.to} autoCapitalize="none" />
      </Field>
      <Button type="submit" disabled={pending} className="w-fit">
        Make it a task
      </Button>
    </form>
  );
}
