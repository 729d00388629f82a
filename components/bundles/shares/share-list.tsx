'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Confirm } from '@/components/ui/confirm';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Refusal } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Rows } from '@/components/ui/section';
import { LabelledTime, Time } from '@/components/ui/time';
import { exactTime } from '@/components/ui/time-words';
import { useOperationForm } from '@/components/ui/use-form';
import type { revokeShare, Share } from '@/lib/operations/bundles/shares';
import { hrefs } from '@/lib/text/hrefs';

export function ShareList({ shares }: { shares: Share[] }): ReactNode {
  return (
    <Rows>
      {shares.map((share) => (
        <ShareRow key={share.id} share={share} />
      ))}
    </Rows>
  );
}

function ShareRow({ share }: { share: Share }): ReactNode {
  const { id, task, note, owner, status, created_at, expires_at, revoked_at } = share;
  const sending = useOperationForm<typeof revokeShare>('shares.revoke');

  const hasEnded = status === 'expired' || status === 'revoked';
  return (
    <li className="flex flex-col gap-2 px-3.5 py-2.5">
      <Form label={`Link ${id}`} refusal="placed" sending={sending} className="flex items-center gap-3">
        <HiddenFields values={{ id }} />
        <div className="wrap-anywhere min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2.5">
            <TextLink quiet href={hrefs.bundle(task)}>
              {task}
            </TextLink>
            {note && <span className="min-w-0">{note}</span>}
            {share.diff && <Badge>With the diff</Badge>}
            {share.output && <Badge>With output</Badge>}
            {status === 'suspended' && <Badge tone="warn">Suspended: its owner may not share</Badge>}
          </p>
          <p className="text-faint text-xs">
            <code className="font-mono">{id}</code> · made by {owner} <Time at={created_at} /> ·{' '}
            {hasEnded ? (
              <LabelledTime label={status} at={revoked_at ?? expires_at} />
            ) : (
              `until ${exactTime(new Date(expires_at))}`
            )}
          </p>
        </div>
        {!hasEnded && (
          <Confirm
            size="small"
            aria-label={`Revoke the link ${id}`}
            question={`Revoke this link to ${task}?`}
            consequence="Whoever has it can no longer open the bundle, and needs a new link."
            yes="Revoke"
          />
        )}
      </Form>
      <Refusal reply={sending.reply} />
    </li>
  );
}
