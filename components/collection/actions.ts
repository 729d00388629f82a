'use server';

import { fetchCollection, setAsideEdits } from '@/lib/operations/collection/fetch';
import { act, type Failure } from '@/lib/server/page';

export async function moveClone(_: Failure | null, form: FormData): Promise<Failure | null> {
  const result = await act(form.get('move') === 'set-aside' ? setAsideEdits : fetchCollection, {});
  return result.ok ? null : result.error;
}
