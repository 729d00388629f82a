'use server';

import { approveLogin } from '@/lib/operations/team/approval';
import { act, type Loaded } from '@/lib/server/page';

export async function approve(_: Loaded<unknown> | null, form: FormData): Promise<Loaded<unknown>> {
  return act(approveLogin, form);
}
