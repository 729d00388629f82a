'use server';

import { classifyConsultation } from '@/lib/operations/ask/classify';
import { deferConsultation } from '@/lib/operations/ask/defer';
import { act, type Failure } from '@/lib/server/page';
import { forForm, typed, unlessBlank } from './typed';

export async function classify(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(classifyConsultation, form);
  return result.ok ? null : result.error;
}

export interface DeferRefusal {
  error: Failure;
  expect: string;
  neededBy: string;
  to: string;
}

export async function defer(_: DeferRefusal | null, form: FormData): Promise<DeferRefusal | null> {
  const [expect, neededBy, to] = [typed(form, 'expect'), typed(form, 'needed_by'), typed(form, 'to')];
  const result = await act(deferConsultation, {
    id: typed(form, 'id'),
    expect: unlessBlank(expect),
    needed_by: neededBy.split(/[\s,]+/).filter(Boolean),
    to: unlessBlank(to),
    // The button is the person's confirmation.
    yes: true,
  });
  return result.ok ? null : { error: forForm(result.error), expect, neededBy, to };
}
