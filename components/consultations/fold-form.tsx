'use client';

import type { ReactNode } from 'react';
import { CancelLink } from '@/components/ui/button';
import { Diff } from '@/components/ui/diff';
import { Field, HiddenFields, Input, InputField, Named, Options, Select, Textarea } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { useForm } from '@/components/ui/use-form';
import { hrefs } from '@/lib/text/hrefs';
import { type FoldFields, fold } from './actions';

interface FoldFormProps {
  id: string;
  as: 'rule' | 'toggle' | 'gate';
  again: boolean;
  /** What deck can fill in from the consultation. */
  start: FoldFields;
  /** How many of a toggle's values to make room for. */
  rows: number;
  choices: { packs: string[]; groups: string[]; levels: string[] };
}

const VERBATIM = { autoCapitalize: 'none', spellCheck: false, className: 'font-mono' };

export function FoldForm({ id, as, again, start, rows, choices }: FoldFormProps): ReactNode {
  const sending = useForm(fold);

  const named = (name: string): { name: string; defaultValue: string | undefined } => ({
    name,
    defaultValue: start[name],
  });
  const select = (name: string, values: string[]): ReactNode => (
    <Select {...named(name)} required>
      {name === 'into' && values.length > 1 && <option value="">Choose a pack</option>}
      <Options of={values} />
    </Select>
  );
  const preview = sending.reply?.value;
  return (
    <Form sending={sending} label="Fold" className="flex flex-col gap-4">
      <HiddenFields values={{ id, as, again: again ? 'yes' : null }} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Pack">{select('into', choices.packs)}</Field>
        <InputField label="Title" {...named('title')} />
      </div>
      {as === 'rule' && (
        <>
          <Field label="Files that it is about" hint="One pattern a line, such as src/**/*.sql.">
            <Textarea {...named('paths')} {...VERBATIM} rows={2} required />
          </Field>
          <Field label="The rule">
            <Textarea {...named('text')} rows={4} />
          </Field>
        </>
      )}
      {as === 'gate' && (
        <>
          <Field
            label="Command"
            hint="It runs in each repository that a change reaches, and passes when it exits with 0."
          >
            <Textarea {...named('command')} {...VERBATIM} rows={2} required />
          </Field>
          <Field label="From level">{select('from_level', choices.levels)}</Field>
        </>
      )}
      {as === 'toggle' && (
        <>
          <Named name="values" label="Values" />
          {Array.from({ length: rows }, (_, row) => (
            <div key={row} className="grid gap-x-4 gap-y-2 max-sm:border-l-2 max-sm:pl-3 sm:grid-cols-3">
              <InputField label={`Value ${row + 1}`} {...named(`value:${row}`)} autoCapitalize="none" />
              <div className="sm:col-span-2">
                <InputField label="Its consequence" {...named(`impact:${row}`)} />
              </div>
            </div>
          ))}
          <div className="grid gap-4 sm:grid-cols-3">
            <Field label="Default" hint="Blank takes the value that the answer names.">
              <Input {...named('default')} autoCapitalize="none" />
            </Field>
            <Field label="Group">{select('group', choices.groups)}</Field>
            <Field label="Question header" hint="With one, an agent can ask for it. Up to 12 characters.">
              <Input {...named('header')} />
            </Field>
          </div>
        </>
      )}
      <InputField label="Id" hint="Blank makes one from the title." {...named('name')} {...VERBATIM} />
      <div className="flex gap-2">
        <Submit variant={preview ? 'secondary' : 'primary'}>Preview</Submit>
        <CancelLink href={hrefs.question(id)} />
      </div>
      {preview && (
        <div className="flex flex-col gap-3">
          {preview.isOutdated && (
            <Notice tone="warn" title="Nothing was written">
              The form, the answer or the pack changed after your preview. This is the diff now.
            </Notice>
          )}
          <Diff diff={preview.diff} />
          {/* The focus brings the preview into sight on a phone, with or without scripts. */}
          <Submit name="previewed" value={preview.digest} variant="primary" autoFocus className="w-fit">
            Write it to the pack
          </Submit>
        </div>
      )}
    </Form>
  );
}
