'use client';

import { Ban, CircleMinus, CirclePlus, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Diff } from '@/components/ui/diff';
import { Problems } from '@/components/ui/error-state';
import { Field, InputField, Named, Options, Select, Tick } from '@/components/ui/fields';
import { Form, InSight, RefusalNotice, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import type { Sending } from '@/components/ui/use-form';
import { listOf } from '@/lib/system/words';
import type { FormState, Preview } from './form-state';
import { layerWords } from './value';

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
        <Options of={names.map((name) => [`${layer}:${name}`, `${label} ${name}`])} />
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
        <InputField label="Task id" name="task" defaultValue={fields.task} autoComplete="off" />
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

const CHANGES = {
  starts: { word: 'Starts', Icon: CirclePlus, colour: 'text-accent' },
  stops: { word: 'Stops', Icon: CircleMinus, colour: 'text-warn' },
  blocked: { word: 'Blocked', Icon: Ban, colour: 'text-bad' },
  command: { word: 'New command', Icon: Pencil, colour: 'text-muted' },
};

function ChangePreview({ preview: { diff, changes, gates, problems } }: { preview: Preview }): ReactNode {
  if (!diff) return <Notice title="The file says this already, so there is nothing to save." />;
  return (
    <section aria-label="Preview" className="flex flex-col gap-3">
      <h3 className="font-medium">What would change</h3>
      <Diff diff={diff} />
      {changes.map((change) => (
        <Afterwards key={change.id} change={change} />
      ))}
      <Problems
        problems={problems}
        title={gates ? 'A gate run would be refused' : 'Which gates would start or stop is unknown'}
      />
      {gates?.length === 0 && <p className="text-muted">No gate would start or stop applying.</p>}
      <ul aria-label="Gates" className="flex flex-col gap-1.5 empty:hidden">
        {gates?.map(({ gate, title, change, repos, reason, only }) => {
          const { word, Icon, colour } = CHANGES[change];
          return (
            <li key={`${gate} ${change} ${reason} ${only}`} className="flex items-start gap-2">
              <span className={`flex min-w-18 shrink-0 items-center gap-1.5 font-medium ${colour}`}>
                <Icon size={14} aria-hidden /> {word}
              </span>{' '}
              <span className="wrap-anywhere text-muted">
                <span className="font-medium text-ink">{title}</span>
                {repos.length > 0 && ` in ${listOf(repos, 8)}`}
                {only && `, ${only}`}
                {reason && `: ${reason}`}
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function Afterwards({ change }: { change: Preview['changes'][number] }): ReactNode {
  const { id, before, after, applies, shadowed, unserved } = change;
  const result = (
    <>
      <Code>{id}</Code> would{' '}
      {applies ? (
        <>
          be <Code>{applies.value}</Code>, from {layerWords(applies)}
        </>
      ) : (
        'have no value'
      )}
      .
    </>
  );
  return (
    <>
      {shadowed ? (
        <Notice tone="warn" title="A stronger layer shadows this value">
          {result}
        </Notice>
      ) : (
        <p className="text-muted">{result}</p>
      )}
      {after.value !== null && after.reason === null && (
        <p className="text-warn">
          {before.reason ? 'The earlier reason would be dropped, and no new one is given.' : 'No reason is given.'}
        </p>
      )}
      {unserved && <Notice tone="warn" title={`No gate serves ${after.value}, though gates serve other values.`} />}
    </>
  );
}
