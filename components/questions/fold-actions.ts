'use server';

import { redirect } from 'next/navigation';
import type * as z from 'zod';
import { hrefs } from '@/components/ui/hrefs';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { foldConsultation } from '@/lib/operations/ask/fold';
import { act, type Failure, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';
import { forForm, typed, unlessBlank } from './typed';

export type FoldFields = Record<string, string>;

export interface FoldState {
  /** As they were typed. */
  fields: FoldFields;
  error?: Failure;
  preview?: { diff: string; pack: string; digest: string; isOutdated: boolean };
}

/** Previews the fold. It writes only when the diff is the one that the person has just seen. */
export async function fold(_: FoldState | null, form: FormData): Promise<FoldState> {
  const fields = Object.fromEntries(
    [...form.keys()].filter((name) => !name.startsWith('$')).map((name) => [name, typed(form, name)]),
  );
  const request = requestOf(fields);
  const planned = await load(foldConsultation, { ...request, dry_run: true });
  if (!planned.ok) return { fields, error: forForm(planned.error) };
  const { id, diff, pack } = planned.value;
  const preview = { diff, pack, digest: digest(`${pack}\n${diff}`), isOutdated: fields.previewed !== undefined };
  if (fields.previewed !== preview.digest) return { fields, preview };
  const written = await act(foldConsultation, request);
  if (!written.ok) return { fields, error: forForm(written.error) };
  redirect(hrefs.question(id));
}

/** Field by field, so that a form can name a pack and never a folder. */
function requestOf(fields: FoldFields): z.input<typeof foldConsultation.input> {
  const given = (name: string): string | undefined => unlessBlank(fields[name]);
  const rows = Object.keys(fields).flatMap((name) => {
    const value = name.startsWith('value:') && given(name);
    return value ? [{ value, impact: given(name.replace('value', 'impact')) }] : [];
  });
  return {
    id: fields.id ?? '',
    as: foldKindSchema.catch('rule').parse(fields.as),
    into: fields.into ?? '',
    again: fields.again !== undefined,
    ...Object.fromEntries(
      ['title', 'name', 'text', 'command', 'from_level', 'group', 'default', 'header'].map((name) => [
        name,
        given(name),
      ]),
    ),
    paths: (fields.paths ?? '').split('\n').flatMap((line) => unlessBlank(line) ?? []),
    values: rows.map(({ value }) => value),
    impact: Object.fromEntries(rows.flatMap(({ value, impact }) => (impact ? [[value, impact]] : []))),
  };
}
