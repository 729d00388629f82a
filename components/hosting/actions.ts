'use server';

import { fetchCollection, setAsideEdits } from '@/lib/operations/hosting/collection/fetch';
import { formAction, quietly } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const moveClone = formAction(async (form) =>
  quietly(await act(form.get('move') === 'set-aside' ? setAsideEdits : fetchCollection, {})),
);
