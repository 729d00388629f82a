'use server';

import type { Topic } from '@/lib/engine/notifications/notification';
import { addChannel, changeChannel, removeChannel } from '@/lib/operations/notifications/channels';
import type { Delivery } from '@/lib/operations/notifications/deliver';
import { testChannel } from '@/lib/operations/notifications/deliveries';
import { formAction, listField, textField, withoutValue } from '@/lib/server/form';
import { callAndRefresh } from '@/lib/server/page';

// The operation checks them.
const topicsOf = (form: FormData): Topic[] => listField(form, 'topics') as Topic[];

export const add = formAction((form) => {
  const kind = textField(form, 'kind') === 'webhook' ? 'webhook' : 'slack';
  return callAndRefresh(addChannel, {
    name: textField(form, 'name'),
    kind,
    topics: topicsOf(form),
    url: textField(form, 'url'),
  });
});

/** What one of a channel's buttons did. Only a test has something to show. */
export const manage = formAction<Delivery | null>(async (form) => {
  const [name, move] = [textField(form, 'name'), textField(form, 'move')];
  if (move === 'test') return callAndRefresh(testChannel, { name });
  const change = move === 'topics' ? { topics: topicsOf(form) } : { paused: move === 'pause' };
  return withoutValue(
    await (move === 'remove'
      ? callAndRefresh(removeChannel, { name })
      : callAndRefresh(changeChannel, { name, ...change })),
  );
});
