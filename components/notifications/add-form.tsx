'use client';

import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { Field, Input, Select } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import { useForm } from '@/components/ui/use-form';
import { add } from './actions';
import { TopicChoice } from './topics';

export function AddChannelForm({ channels }: { channels: string[] }): ReactNode {
  const sending = useForm(add);
  const { done } = sending;

  return (
    <>
      {done && channels.includes(done.name) && (
        <Notice tone="good" title={`“${done.name}” is added. Send it a test.`}>
          {done.secret && (
            <>
              <p>Give its signing secret to the receiver now. It is not shown again.</p>
              <p className="mt-1 flex items-center gap-1">
                <Code>{done.secret}</Code>
                <CopyButton text={done.secret} label="Copy the secret" />
              </p>
            </>
          )}
        </Notice>
      )}
      <Card>
        <Form sending={sending} label="Add a channel" className="flex flex-col gap-3">
          <div className="grid gap-3 sm:grid-cols-[12rem_10rem_1fr]">
            <Field label="Name">
              <Input name="name" required maxLength={64} placeholder="shop-team" />
            </Field>
            <Field label="Kind">
              <Select name="kind">
                <option value="slack">Slack</option>
                <option value="webhook">Signed webhook</option>
              </Select>
            </Field>
            <Field label="URL" hint="For Slack, that of an incoming webhook. Only its host is shown again.">
              <Input name="url" type="url" required autoComplete="off" spellCheck={false} placeholder="https://" />
            </Field>
          </div>
          <TopicChoice />
          <Submit variant="primary" className="w-fit">
            Add the channel
          </Submit>
        </Form>
      </Card>
    </>
  );
}
