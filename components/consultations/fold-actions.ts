'use server';

import { redirect } from 'next/navigation';
import type * as z from 'zod';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import { entriesOf, formAction, unlessBlank } from '@/lib/server/form';
import { act, load } from '@/lib/server/page';
import { digest } from '@/lib/system/names';
import { hrefs } from '@/lib/text/hrefs';

export type FoldFields = Record<string, string>;

interface Preview {
  diff: string;
  digest: string;
  isOutdated: boolean;
}

/** Previews the fold. It writes only when the diff is the one that the person has just seen. */
export const fold = formAction<Preview>(async (form) => {
  const fields = Object.fromEntries(entriesOf(form));
  const request = requestOf(fields);
  const planned = await load(foldConsultation, { ...request, dry_run: true });
  if (!planned.ok) return planned;
  const { id, diff, pack } = planned.value;
  const preview = { diff, digest: digest(`${pack}\n${diff}`), isOutdated: fields.previewed !== undefined };
  if (fields.previewed !== preview.digest) return { ok: false, value: preview };
  const written = await act(foldConsultation, request);
  if (!written.ok) return written;
  redirect(hrefs.question(id));
});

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
