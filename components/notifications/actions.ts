'use server';

import type { Topic } from '@/lib/engine/notifications/happening';
import { addChannel, changeChannel, removeChannel } from '@/lib/operations/notifications/channels';
import { retryDelivery, testChannel } from '@/lib/operations/notifications/deliveries';
import type { Delivery } from '@/lib/operations/notifications/views';
import type { OutputOf } from '@/lib/operations/operation';
import { act, type Loaded } from '@/lib/server/page';

export interface Adding {
  result: Loaded<OutputOf<typeof addChannel>>;
  /** What a refused form shows again. Never the URL, which is a secret. */
  kept?: { name: string; kind: string; topics: string[] };
}

const textOf = (form: FormData, name: string): string => String(form.get(name) ?? '');
// The operation checks them.
const topicsOf = (form: FormData): Topic[] => form.getAll('topics') as Topic[];

export async function add(_: unknown, form: FormData): Promise<Adding> {
  const kind = textOf(form, 'kind') === 'webhook' ? ('webhook' as const) : ('slack' as const);
  const kept = { name: textOf(form, 'name'), kind, topics: topicsOf(form) };
  const result = await act(addChannel, { ...kept, url: textOf(form, 'url') });
  return result.ok ? { result } : { result, kept };
}

/** What one of a channel's buttons did. Only a test has something to show. */
export async function manage(_: unknown, form: FormData): Promise<Loaded<Delivery | null>> {
  const [name, move] = [textOf(form, 'name'), textOf(form, 'move')];
  if (move === 'test') return act(testChannel, { name });
  const change = move === 'topics' ? { topics: topicsOf(form) } : { paused: move === 'pause' };
  const result = await (move === 'remove' ? act(removeChannel, { name }) : act(changeChannel, { name, ...change }));
  return result.ok ? { ok: true, value: null } : result;
}

export async function retry(_: unknown, form: FormData): Promise<Loaded<Delivery>> {
  return act(retryDelivery, form);
}
