'use server';

import type { Topic } from '@/lib/engine/notifications/notification';
import { addChannel, changeChannel, removeChannel } from '@/lib/operations/notifications/channels';
import type { Delivery } from '@/lib/operations/notifications/deliver';
import { testChannel } from '@/lib/operations/notifications/deliveries';
import { formAction, quietly, ticked, typed } from '@/lib/server/form';
import { act } from '@/lib/server/page';

// The operation checks them.
const topicsOf = (form: FormData): Topic[] => ticked(form, 'topics') as Topic[];

export const add = formAction((form) => {
  const kind = typed(form, 'kind') === 'webhook' ? 'webhook' : 'slack';
  return act(addChannel, { name: typed(form, 'name'), kind, topics: topicsOf(form), url: typed(form, 'url') });
});

/** What one of a channel's buttons did. Only a test has something to show. */
export const manage = formAction<Delivery | null>(async (form) => {
  const [name, move] = [typed(form, 'name'), typed(form, 'move')];
  if (move === 'test') return act(testChannel, { name });
  const change = move === 'topics' ? { topics: topicsOf(form) } : { paused: move === 'pause' };
  return quietly(await (move === 'remove' ? act(removeChannel, { name }) : act(changeChannel, { name, ...change })));
});
