'use client';

import { type ReactNode, useActionState } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Checkbox, Field, HiddenFields, Input, Select, Textarea } from '@/components/ui/fields';
import { hrefs } from '@/components/ui/hrefs';
import { addTask } from './new-actions';
import { RepoPicker } from './repo-picker';

interface Props {
  boards: { key: string; label: string }[];
  repos: string[];
  scope: string | undefined;
}

export function NewTaskForm({ boards, repos, scope }: Props): ReactNode {
  const [refusal, action, pending] = useActionState(addTask, null);
  const typed = refusal?.fields ?? {};
  return (
    <form action={action} aria-label="New task" className="flex max-w-2xl flex-col gap-4">
      {refusal && <ErrorState error={refusal.error} />}
      <HiddenFields values={{ scope }} />
      <Field label="Title">
        <Input name="title" required maxLength={255} defaultValue={typed.title} />
      </Field>
      <Field label="Briefing" hint="What whoever takes it should know. It is shown as plain text.">
        <Textarea name="body" rows={4} defaultValue={typed.body} />
      </Field>
      <RepoPicker legend="Which repositories does it change?" repos={repos} ticked={refusal?.repos} />
      <Field label="Acceptance criteria" hint="One on each line. A person accepts each before the task is done.">
        <Textarea name="acceptance" defaultValue={typed.acceptance} />
      </Field>
      <div className="grid gap-4 sm:grid-cols-3">
        <Field label="Board">
          <Select key={typed.to} name="to" defaultValue={typed.to}>
            {boards.map(({ key, label }) => (
              <option key={key} value={key}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Id" hint="Optional. A tracker gives its own.">
          <Input name="id" defaultValue={typed.id} />
        </Field>
        <Field label="Waits for" hint="Task ids, with commas between.">
          <Input name="depends_on" defaultValue={typed.depends_on} />
        </Field>
      </div>
      <Checkbox
        name="exclusive"
        label="Exclusive: nothing may run beside it"
        defaultChecked={Boolean(typed.exclusive)}
      />
      <div className="flex gap-2">
        <Button type="submit" variant="primary" disabled={pending}>
          Add the task
        </Button>
        <ButtonLink href={hrefs.board({ scope })} variant="ghost">
          Cancel
        </ButtonLink>
      </div>
    </form>
  );
}
