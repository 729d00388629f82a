'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Checkbox, Field, HiddenFields, Select } from '@/components/ui/fields';
import { More } from '@/components/ui/more';
import { Notice } from '@/components/ui/notice';
import { cancel, request } from './actions';

interface RequestFormProps {
  consultation: string;
  executors: { name: string; provider: string | null }[];
}

export function RequestForm({ consultation, executors }: RequestFormProps): ReactNode {
  const [state, action, pending] = useActionState(request, null);
  const preview = state?.preview;
  return (
    <form action={action} aria-label="Ask for advice" className="flex flex-col gap-3">
      <HiddenFields values={{ consultation }} />
      {state?.error && <ErrorState error={state.error} />}
      <fieldset key={state?.executors.join()} className="flex flex-wrap gap-x-5 gap-y-2">
        <legend className="mb-2 text-muted">One gives a second opinion. Two or more make a council.</legend>
        {executors.map(({ name, provider }) => (
          <Checkbox
            key={name}
            name="executor"
            value={name}
            defaultChecked={state?.executors.includes(name)}
            label={`${name} (${provider ?? 'unknown provider'})`}
          />
        ))}
      </fieldset>
      <div className="flex flex-wrap items-end gap-3">
        {executors.length > 1 && (
          <Field label="Moderator of a council">
            <Select key={state?.moderator} name="moderator" defaultValue={state?.moderator}>
              {executors.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        )}
        <Button type="submit" disabled={pending}>
          See what would be sent
        </Button>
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
          <Button
            type="submit"
            name="previewed"
            value={preview.digest}
            variant="primary"
            disabled={pending}
            autoFocus
            className="w-fit"
          >
            Send it
          </Button>
        </>
      )}
    </form>
  );
}

export function CancelForm({ id }: { id: string }): ReactNode {
  const [error, action, pending] = useActionState(cancel, null);
  return (
    <form action={action} className="flex flex-col items-end gap-2">
      <HiddenFields values={{ id }} />
      <Button type="submit" disabled={pending}>
        Cancel the run
      </Button>
      {error && <ErrorState error={error} />}
    </form>
  );
}
