'use client';

import type { ReactNode } from 'react';
import { CancelLink } from '@/components/ui/button';
import { Checkbox, Field, HiddenFields, InputField, Options, Select, Textarea } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { hrefs } from '@/lib/text/hrefs';
import { addTask } from './actions';
import { RepoPicker } from './repo-picker';

interface Props {
  boards: { key: string; label: string }[];
  repos: string[];
  scope: string | undefined;
}

export function NewTaskForm({ boards, repos, scope }: Props): ReactNode {
  return (
    <ActionForm action={addTask} label="New task" className="flex max-w-2xl flex-col gap-4">
      <HiddenFields values={{ scope }} />
      <InputField label="Title" name="title" required maxLength={255} />
      <Field label="Briefing" hint="What whoever takes it should know. It is shown as plain text.">
        <Textarea name="body" rows={4} />
      </Field>
      <RepoPicker legend="Which repositories does it change?" repos={repos} />
      <Field label="Acceptance criteria" hint="One on each line. A person accepts each before the task is done.">
        <Textarea name="acceptance" />
      </Field>
      <div className="grid gap-4 sm:grid-cols-3">
        <Field label="Board">
          <Select name="to">
            <Options of={boards.map(({ key, label }) => [key, label])} />
          </Select>
        </Field>
        <InputField label="Id" hint="Optional. A tracker gives its own." name="id" />
        <InputField label="Waits for" hint="Task ids, with commas between." name="depends_on" />
      </div>
      <Checkbox name="exclusive" label="Exclusive: nothing may run beside it" />
      <div className="flex gap-2">
        <Submit variant="primary">Add the task</Submit>
        <CancelLink href={hrefs.board({ scope })} />
      </div>
    </ActionForm>
  );
}
