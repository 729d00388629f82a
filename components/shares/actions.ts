'use server';

import { createShare, revokeShare } from '@/lib/operations/shares/links';
import { formAction, quietly } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const shareBundle = formAction((form) => act(createShare, form));

export const endShare = formAction(async (form) => quietly(await act(revokeShare, form)));
