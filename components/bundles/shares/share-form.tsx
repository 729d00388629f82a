'use client';

import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { Checkbox, Field, HiddenFields, Input } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { useOperationForm } from '@/components/ui/use-form';
import type { createShare } from '@/lib/operations/bundles/shares';
import { LIMITS } from '@/lib/system/limits';

/** `active` has the ids of the links that work. No other is offered for copying. */
export function ShareForm({ task, days, active }: { task: string; days: number; active: string[] }): ReactNode {
  const sending = useOperationForm<typeof createShare>('shares.create');
  const { done } = sending;

  return (
    <Form sending={sending} label="Share this bundle" className="flex flex-col gap-3">
      <HiddenFields values={{ task }} />
      <div className="grid grid-cols-[1fr_6rem] items-end gap-3">
        <Field label="Whom is it for?">
          <Input name="note" maxLength={LIMITS.shareNoteLength} placeholder="Optional, for the team" />
        </Field>
        <Field label="Days">
          <Input name="days" type="number" required min={1} max={LIMITS.shareDays} defaultValue={days} />
        </Field>
      </div>
      <Checkbox name="diff" label="Show the diff: the changed lines of source, with three around them" />
      <Checkbox
        name="output"
        label="Show the last lines of failed checks and the messages of failed tests, which may hold a secret that deck did not recognise"
      />
      <Submit variant="primary" className="w-fit">
        Make a link
      </Submit>
      {done && active.includes(done.id) && (
        <Notice tone="good" title="Copy the link now. It is not shown again.">
          <p className="flex items-center gap-1">
            <Code>{done.url}</Code>
            <CopyButton text={done.url} label="Copy the link" />
          </p>
        </Notice>
      )}
    </Form>
  );
}
