'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Confirm } from '@/components/ui/confirm';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { More } from '@/components/ui/more';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useForm } from '@/components/ui/use-form';
import { TOPIC_WORDS } from '@/lib/engine/notifications/words';
import type { Channel } from '@/lib/operations/notifications/views';
import { manage } from './actions';
import { Fate } from './fate';
import { TopicChoice } from './topics';

export function ChannelRow({ channel }: { channel: Channel }): ReactNode {
  const { name, kind, origin, topics, paused, last_delivery: last } = channel;
  const sending = useForm(manage);

  const tested = sending.done;
  const button = { name: 'move', size: 'small' } as const;
  return (
    <li className="px-3.5 py-2.5">
      <Form sending={sending} label={`Channel ${name}`} className="flex flex-col gap-1.5">
        <HiddenFields values={{ name }} />
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
          <span className="wrap-anywhere font-medium">{name}</span>
          <Badge>{kind === 'slack' ? 'Slack' : 'Webhook'}</Badge>
          {paused && <Badge tone="warn">Paused</Badge>}
          <span className="wrap-anywhere mr-auto font-mono text-faint text-xs">{origin}</span>
          <span className="flex gap-1.5 text-faint">
            {last ? (
              <>
                <Fate state={last.state} /> <Time at={last.at} />
              </>
            ) : (
              'Nothing sent yet'
            )}
          </span>
          <span className="flex gap-2">
            <Submit {...button} value="test">
              Send a test
            </Submit>
            <Submit {...button} value={paused ? 'resume' : 'pause'}>
              {paused ? 'Resume' : 'Pause'}
            </Submit>
          </span>
        </div>
        <p className="text-muted">{topics.map((topic) => TOPIC_WORDS[topic]).join(' · ')}</p>
        <More label="Change or remove">
          <div className="flex flex-col gap-3 pb-1">
            <TopicChoice key={topics.join()} chosen={topics} />
            <div className="flex flex-wrap justify-between gap-2">
              <Submit {...button} value="topics">
                Save
              </Submit>
              <Confirm
                {...button}
                value="remove"
                question={`Remove the channel “${name}”?`}
                consequence="Its URL, its secret, its log and the messages that wait for it are deleted."
                yes="Remove"
              >
                Remove…
              </Confirm>
            </div>
          </div>
        </More>
        {tested?.state === 'delivered' && <Notice tone="good" title="The test was delivered." />}
        {tested?.state === 'waiting' && (
          <Notice title="The test waits behind another message. The log shows its fate." />
        )}
        {tested?.state === 'failed' && (
          <Notice tone="bad" title="The test was not delivered.">
            {tested.attempts.at(-1)?.error}
          </Notice>
        )}
      </Form>
    </li>
  );
}
