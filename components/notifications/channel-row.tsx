'use client';

import { type ReactNode, useActionState } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { More } from '@/components/ui/more';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { TOPIC_WORDS } from '@/lib/engine/notifications/words';
import type { Channel } from '@/lib/operations/notifications/views';
import { manage } from './actions';
import { Fate } from './fate';
import { TopicChoice } from './topics';

export function ChannelRow({ channel }: { channel: Channel }): ReactNode {
  const { name, kind, origin, topics, paused, last_delivery: last } = channel;
  const [result, action, pending] = useActionState(manage, null);
  const tested = result?.ok ? result.value : null;
  const button = { type: 'submit', name: 'move', size: 'small', disabled: pending } as const;
  return (
    <li className="px-3.5 py-2.5">
      <form action={action} aria-label={`Channel ${name}`} className="flex flex-col gap-1.5">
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
            <Button {...button} value="test">
              Send a test
            </Button>
            <Button {...button} value={paused ? 'resume' : 'pause'}>
              {paused ? 'Resume' : 'Pause'}
            </Button>
          </span>
        </div>
        <p className="text-muted">{topics.map((topic) => TOPIC_WORDS[topic]).join(' · ')}</p>
        <More label="Change or remove">
          <div className="flex flex-col gap-3 pb-1">
            <TopicChoice key={topics.join()} chosen={topics} />
            <div className="flex flex-wrap justify-between gap-2">
              <Button {...button} value="topics">
                Save
              </Button>
              <Button {...button} value="remove" variant="danger">
                Remove it and its log
              </Button>
            </div>
          </div>
        </More>
        {result && !result.ok && <ErrorState error={result.error} />}
        {tested?.state === 'delivered' && <Notice tone="good" title="The test was delivered." />}
        {tested?.state === 'waiting' && (
          <Notice title="The test waits behind another message. The log shows its fate." />
        )}
        {tested?.state === 'failed' && (
          <Notice tone="bad" title="The test was not delivered.">
            {tested.attempts.at(-1)?.error}
          </Notice>
        )}
      </form>
    </li>
  );
}
