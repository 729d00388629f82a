'use server';

import { approveLogin } from '@/lib/operations/accounts/terminal-login';
import { formAction, quietly } from '@/lib/server/form';
import { act } from '@/lib/server/page';

export const approve = formAction(async (form) => quietly(await act(approveLogin, form)));
