'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { LIMITS } from '@/lib/system/limits';
import { shareBundle } from './actions';

export function ShareForm({ task, days }: { task: string; days: number }): ReactNode {
  const [state, action, pending] = useActionState(shareBundle, null);
  const { result, kept } = state ?? {};
  return (
    <form action={action} aria-label="Share this bundle" className="flex flex-col gap-3">
      <HiddenFields values={{ task }} />
      <div
        key={JSON.stringify(kept)}
        className="grid grid-cols-[1fr_6rem] items-end gap-3 sm:grid-cols-[1fr_6rem_auto]"
      >
        <Field label="Whom is it for?">
          <Input
            name="note"
            maxLength={LIMITS.shareNoteLength}
            placeholder="Optional. Only the team sees this"
            defaultValue={kept?.note}
          />
        </Field>
        <Field label="Days">
          <Input name="days" type="number" required min={1} max={LIMITS.shareDays} defaultValue={kept?.days ?? days} />
        </Field>
        <Button type="submit" variant="primary" disabled={pending} className="w-fit">
          Make a link
        </Button>
      </div>
      {result && !result.ok && <ErrorState error={result.error} />}
      {result?.ok && (
        <Notice tone="good" title="Copy the link now. It is not shown again.">
          <p className="flex items-center gap-1">
            <Code>{result.value.url}</Code>
            <CopyButton text={result.value.url} label="Copy the link" />
          </p>
        </Notice>
      )}
    </form>
  );
}
