'use client';

import type { ReactNode } from 'react';
import { Checkbox, Field, HiddenFields, Input, Select } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import type { FormAction } from '@/components/ui/reply';
import { Row, Rows } from '@/components/ui/section';
import { adopt, gate, link, run } from './actions';

const VERBATIM = { autoCapitalize: 'none', spellCheck: false, className: 'font-mono', required: true };

interface StepFormProps {
  label: string;
  send: FormAction<unknown>;
  secondary?: boolean;
  children: ReactNode;
}

function StepForm({ label, send, secondary = false, children }: StepFormProps): ReactNode {
  return (
    <ActionForm action={send} label={label} className="flex flex-col gap-4">
      {children}
      <Submit variant={secondary ? 'secondary' : 'primary'} className="w-fit">
        {label}
      </Submit>
    </ActionForm>
  );
}

export function AdoptForm({
  repos,
  collection,
}: {
  repos: { name: string; path: string }[];
  collection: string;
}): ReactNode {
  return (
    <StepForm label="Create the collection" send={adopt}>
      <HiddenFields values={{ found: repos.map(({ path }) => path) }} />
      <Rows>
        {repos.map(({ name, path }) => (
          <Row key={path}>
            <Checkbox name="repo" value={path} defaultChecked label={<span className="font-medium">{name}</span>} />
            <span className="wrap-anywhere ml-auto font-mono text-muted text-xs">{path}</span>
          </Row>
        ))}
      </Rows>
      <Field
        label="Where the collection goes"
        hint="A folder for all that your team writes down. Outside any checkout, a new one becomes a git repository with a first commit. If your team has one already, clone it and name that folder."
      >
        <Input name="collection" defaultValue={collection} {...VERBATIM} />
      </Field>
    </StepForm>
  );
}

export function HintedEdgesForm({ hints }: { hints: { from: string; to: string; why: string }[] }): ReactNode {
  return (
    <StepForm label="Add the ticked edges" send={link}>
      <Rows>
        {hints.map(({ from, to, why }) => (
          <Row key={`${from} ${to}`} className="flex-wrap">
            <Checkbox
              name="edge"
              value={`${from}\n${to}`}
              defaultChecked
              label={
                <span className="font-medium">
                  {from} → {to}
                </span>
              }
            />
            <span className="wrap-anywhere text-muted">{why}</span>
          </Row>
        ))}
      </Rows>
    </StepForm>
  );
}

export function EdgeForm({ repos }: { repos: string[] }): ReactNode {
  const options = repos.map((name) => <option key={name}>{name}</option>);
  return (
    <StepForm label="Add this edge" send={link} secondary>
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="A change to">
          <Select name="from">{options}</Select>
        </Field>
        <Field label="can break">
          <Select name="to" defaultValue={repos[1]}>
            {options}
          </Select>
        </Field>
      </div>
    </StepForm>
  );
}

export function GateForm({
  command,
  repos,
  ticked,
}: {
  command: string;
  repos: string[];
  ticked: string[];
}): ReactNode {
  return (
    <StepForm label="Add the gate" send={gate}>
      <Field
        label="Command"
        hint="It runs with bash in each repository that a change reaches, and passes when it exits with 0."
      >
        <Input name="command" defaultValue={command} placeholder="make test" {...VERBATIM} />
      </Field>
      <fieldset className="flex flex-wrap gap-x-5 gap-y-2">
        <legend className="mb-2 font-medium">Where it works</legend>
        {repos.map((name) => (
          <Checkbox key={name} name="repo" value={name} defaultChecked={ticked.includes(name)} label={name} />
        ))}
      </fieldset>
    </StepForm>
  );
}

export function RunForm({ task, hint, again }: { task: string; hint: string; again: boolean }): ReactNode {
  return (
    <StepForm label={again ? 'Run again' : 'Run the gates'} send={run} secondary={again}>
      <Field label="Task" hint={hint}>
        <Input name="task" defaultValue={task} {...VERBATIM} />
      </Field>
    </StepForm>
  );
}
