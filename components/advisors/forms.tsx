'use client';

import type { ReactNode } from 'react';
import { Confirm } from '@/components/ui/confirm';
import { Checkbox, Field, HiddenFields, Named, Options, Select } from '@/components/ui/fields';
import { ActionForm, Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { More } from '@/components/ui/section';
import { useForm } from '@/components/ui/use-form';
import { request } from './actions';

interface RequestFormProps {
  consultation: string;
  executors: { name: string; provider: string | null }[];
}

export function RequestForm({ consultation, executors }: RequestFormProps): ReactNode {
  const sending = useForm(request);

  const preview = sending.reply?.value;
  return (
    <Form sending={sending} label="Ask for advice" className="flex flex-col gap-3">
      <HiddenFields values={{ consultation }} />
      <fieldset className="flex flex-wrap gap-x-5 gap-y-2">
        <legend className="mb-2 text-muted">One gives a second opinion. Two or more make a council.</legend>
        <Named name="executors" label="Executors" />
        {executors.map(({ name, provider }) => (
          <Checkbox key={name} name="executor" value={name} label={`${name} (${provider ?? 'unknown provider'})`} />
        ))}
      </fieldset>
      <div className="flex flex-wrap items-end gap-3">
        {executors.length > 1 && (
          <Field label="Moderator of a council">
            <Select name="moderator">
              <Options of={executors.map(({ name }) => name)} />
            </Select>
          </Field>
        )}
        <Submit>See what would be sent</Submit>
      </div>
      {preview && (
        <>
          <Notice title={preview.disclosure[0]}>
            {preview.disclosure.slice(1).map((line) => (
              <p key={line} className="first-letter:uppercase">
                {line.trim()}
              </p>
            ))}
          </Notice>
          <More label="The prompt">
            <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border bg-canvas p-3 font-mono text-xs">
              {preview.prompt}
            </pre>
          </More>
          <Submit name="previewed" value={preview.digest} variant="primary" autoFocus className="w-fit">
            Send it
          </Submit>
        </>
      )}
    </Form>
  );
}

export function CancelForm({ id }: { id: string }): ReactNode {
  return (
    <ActionForm label="Cancel the run" action="advisors.cancel" className="flex flex-col items-end gap-2">
      <HiddenFields values={{ id }} />
      <Confirm
        question="Cancel this run?"
        consequence="It cannot be resumed. The answers that it has are kept."
        yes="Cancel the run"
      />
    </ActionForm>
  );
}
