'use client';

import type { ReactNode } from 'react';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Refusal, Submit } from '@/components/ui/form';
import { More } from '@/components/ui/more';
import { Time } from '@/components/ui/time';
import { useOperationForm } from '@/components/ui/use-form';
import type { retryDelivery } from '@/lib/operations/notifications/deliveries';
import type { Delivery } from '@/lib/operations/notifications/views';
import { Fate } from './fate';

/** `now` is by the server's clock. */
export function DeliveryRow({ delivery, now }: { delivery: Delivery; now: number }): ReactNode {
  const { id, channel, summary, at, state, attempts, next_try } = delivery;
  const sending = useOperationForm<typeof retryDelivery>('notifications.retry');

  const isOpen = state === 'failed' || state === 'waiting';
  return (
    <li className="flex flex-wrap items-start gap-x-3 gap-y-1 px-3.5 py-2.5">
      <span className="w-26 shrink-0 max-sm:w-full">
        <Fate state={state} />
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        <p className="wrap-anywhere">{summary}</p>
        <p className="wrap-anywhere text-faint text-xs">
          {channel} · <Time at={at} /> · <span className="font-mono">{id}</span>
        </p>
        {isOpen && attempts.length > 0 && (
          <p className="text-muted">
            {attempts.at(-1)?.error}{' '}
            {next_try && <>Next try: {Date.parse(next_try) - now > 90_000 ? <Time at={next_try} /> : 'shortly'}.</>}
          </p>
        )}
        {attempts.length > 1 && (
          <More label={`${attempts.length} tries`}>
            <ol className="text-muted text-xs">
              {attempts.map((attempt) => (
                <li key={attempt.at}>
                  <Time at={attempt.at} />: {attempt.error ?? `It answered ${attempt.status}.`}
                </li>
              ))}
            </ol>
          </More>
        )}
        <Refusal reply={sending.reply} />
      </div>
      {isOpen && (
        <Form label={`Delivery ${id}`} refusal="placed" sending={sending}>
          <HiddenFields values={{ id }} />
          <Submit size="small">Retry now</Submit>
        </Form>
      )}
    </li>
  );
}
