'use client';

import { type ReactNode, useState } from 'react';
import { Field, Input, Named, Select, Tick } from '@/components/ui/fields';
import { Form, InSight, RefusalNotice, Submit } from '@/components/ui/form';
import type { Sending } from '@/components/ui/use-form';
import type { FormState } from './form-state';
import { ChangePreview } from './preview';

/** The layers that a form offers. */
export interface Layers {
  workspace: boolean;
  scopes: string[];
  repos: string[];
  task: boolean;
  machine: boolean;
}

interface ChoicesFormProps {
  label: string;
  state: FormState;
  sending: Sending<FormState>;
  layers: Layers;
  save: string;
  children: ReactNode;
}

export function ChoicesForm({ label, state, sending, layers, save, children }: ChoicesFormProps): ReactNode {
  const { reply } = sending;
  // An edit outdates the preview of that reply.
  const [editedAfter, setEditedAfter] = useState<typeof reply>(null);
  const preview = editedAfter !== reply && state.preview;
  return (
    <Form
      label={label}
      sending={sending}
      refusal="placed"
      onChange={() => setEditedAfter(reply)}
      className="group/form divide-y rounded-lg border bg-surface"
    >
      {children}
      <Named name="changes" label="Value" />
      <Named name="value" label="Value" />
      <LayerFields fields={state.fields} layers={layers} />
      {reply && (reply.error || preview) && (
        <InSight reply={reply} className="flex flex-col gap-3 p-4">
          <RefusalNotice reply={reply} />
          {preview && <ChangePreview preview={preview} />}
        </InSight>
      )}
      <div className="flex flex-wrap items-center gap-2 rounded-b-lg bg-canvas px-4 py-3">
        <p className="mr-auto text-faint text-xs max-sm:basis-full">
          A preview shows the diff and the gates, and writes nothing.
        </p>
        <Submit name="intent" value="preview">
          Preview
        </Submit>
        <Submit name="intent" value="save" variant="primary">
          {reply?.error?.code === 'conflict' && !reply.wayOut && state.preview ? 'Replace the newer edit' : save}
        </Submit>
      </div>
    </Form>
  );
}

function LayerFields({ fields, layers }: { fields: FormState['fields']; layers: Layers }): ReactNode {
  const group = (label: string, layer: string, names: string[]): ReactNode =>
    names.length > 0 && (
      <optgroup label={label}>
        {names.map((name) => (
          <option key={name} value={`${layer}:${name}`}>
            {label} {name}
          </option>
        ))}
      </optgroup>
    );
  return (
    <div className="grid gap-3 p-4 sm:grid-cols-2">
      <Field label="Layer">
        <Select name="at" defaultValue={fields.at}>
          {layers.workspace && <option value="workspace">The whole workspace</option>}
          {layers.task && <option value="task">One task</option>}
          {group('Scope', 'scope', layers.scopes)}
          {group('Repository', 'repo', layers.repos)}
        </Select>
      </Field>
      <div className="group-has-[option[value=task]:checked]/form:hidden">
        <Field label="File">
          <Select name="file" defaultValue={fields.file}>
            <option value="team">The team's choices.yaml</option>
            {/* A team server offers it only for a choice that is there, so that it can be withdrawn. */}
            {(layers.machine || fields.file === 'machine') && (
              <option value="machine">This machine's toggles.yaml</option>
            )}
          </Select>
        </Field>
      </div>
      <div className="hidden group-has-[option[value=task]:checked]/form:block">
        <Field label="Task id">
          <Input name="task" defaultValue={fields.task} autoComplete="off" />
        </Field>
      </div>
    </div>
  );
}

interface PickProps {
  id: string;
  pick: string;
  /** The pick that is checked. */
  picked: string | undefined;
  label: ReactNode;
  /** The value as the file spells it, where the label differs. */
  code?: string | undefined;
  children?: ReactNode;
}

export function Pick({ id, pick, picked, label, code, children }: PickProps): ReactNode {
  return (
    <label className="flex min-w-0 cursor-pointer items-start gap-2.5 rounded-md border px-3 py-2 hover:border-line-strong has-checked:border-accent has-checked:bg-accent-soft">
      <Tick
        type="radio"
        required
        name={`pick.${id}`}
        value={pick}
        defaultChecked={pick === picked}
        className="mt-0.5 size-4 shrink-0"
      />
      <span className="wrap-anywhere min-w-0">
        <span className="font-medium">{label}</span>{' '}
        {code && code !== label && <code className="ml-1 font-mono text-faint text-xs">{code}</code>}
        <span className="block text-muted text-xs leading-4.5">{children}</span>
      </span>
    </label>
  );
}

export const PICKS = 'grid gap-2 sm:grid-cols-2';
