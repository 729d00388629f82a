import Form from 'next/form';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { HiddenFields, Input, Options, Select } from '@/components/ui/fields';
import { TextLink } from '@/components/ui/link';
import { type Query, withQuery } from '@/lib/text/hrefs';
import type { ChoiceList } from './choice-list';
import type { View } from './view';

interface ContextFormProps {
  path: string;
  view: View;
  list: ChoiceList;
  /** The rest of the address. */
  keep?: Query;
}

const CONTROL = 'w-full sm:w-36';

/** Chooses for whom the page resolves. It only changes the address. */
export function ContextForm({ path, view, list, keep = {} }: ContextFormProps): ReactNode {
  const noScope = list.default_scope ? 'default' : '';
  return (
    <Form
      prefetch={false}
      key={JSON.stringify(view)}
      action={path}
      scroll={false}
      aria-label="What would apply"
      className="grid grid-cols-2 items-center gap-2 sm:flex sm:flex-wrap print:hidden"
    >
      <HiddenFields values={keep} />
      <span className="col-span-2 mr-1 text-muted">What would apply for</span>
      <Select name="repo" aria-label="Repository" defaultValue={view.repo ?? ''} className={CONTROL}>
        <option value="">No repository</option>
        <Options of={list.repos} />
      </Select>
      {list.scopes.length > 0 && (
        <Select name="scope" aria-label="Scope" defaultValue={list.scope ?? noScope} className={CONTROL}>
          <option value={noScope}>No scope</option>
          <Options of={list.scopes} />
        </Select>
      )}
      <Select name="profile" aria-label="Profile" defaultValue={view.profile ?? ''} className={CONTROL}>
        <option value="">Active profile</option>
        <Options of={list.profiles} />
      </Select>
      <Input
        name="task"
        aria-label="Task"
        placeholder="No task"
        list="tasks"
        defaultValue={view.task}
        autoComplete="off"
        className={CONTROL}
      />
      <datalist id="tasks">
        <Options of={list.tasks} />
      </datalist>
      <Button type="submit">Show</Button>
      {Object.values(view).some(Boolean) && (
        <TextLink href={withQuery(path, keep)} className="ml-1">
          Reset
        </TextLink>
      )}
    </Form>
  );
}
