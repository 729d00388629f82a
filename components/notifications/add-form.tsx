'use client';

import { type ReactNode, useActionState } from 'react';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, Input, Select } from '@/components/ui/fields';
import { Notice } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import { add } from './actions';
import { TopicChoice } from './topics';

export function AddChannelForm(): ReactNode {
  const [state, action, pending] = useActionState(add, null);
  const { result, kept } = state ?? {};
  return (
    <>
      {result?.ok && (
        <Notice tone="good" title={`“${result.value.name}” is added. Send it a test.`}>
          {result.value.secret && (
            <>
              <p>Give its signing secret to the receiver now. It is not shown again.</p>
              <p className="mt-1 flex items-center gap-1">
                <Code>{result.value.secret}</Code>
                <CopyButton text={result.value.secret} label="Copy the secret" />
              </p>
            </>
          )}
        </Notice>
      )}
      <Card>
        <form key={JSON.stringify(kept)} action={action} aria-label="Add a channel" className="flex flex-col gap-3">
          <div className="grid gap-3 sm:grid-cols-[12rem_10rem_1fr]">
            <Field label="Name">
              <Input name="name" required maxLength={64} placeholder="shop-team" defaultValue={kept?.name} />
            </Field>
            <Field label="Kind">
              <Select name="kind" defaultValue={kept?.kind}>
                <option value="slack">Slack</option>
                <option value="webhook">Signed webhook</option>
              </Select>
            </Field>
            <Field label="URL" hint="For Slack, that of an incoming webhook. Only its host is shown again.">
              <Input name="url" type="url" required autoComplete="off" spellCheck={false} placeholder="https://" />
            </Field>
          </div>
          <TopicChoice chosen={kept?.topics} />
          {result && !result.ok && <ErrorState error={result.error} />}
          <Button type="submit" variant="primary" disabled={pending} className="w-fit">
            Add the channel
          </Button>
        </form>
      </Card>
    </>
  );
}
