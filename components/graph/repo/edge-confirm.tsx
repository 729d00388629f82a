'use client';

import type { ReactNode } from 'react';
import { CancelLink } from '@/components/ui/button';
import { HiddenFields } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import type { EdgeRequest } from '@/lib/engine/graph/edges';
import { hrefs } from '@/lib/text/hrefs';
import { changeEdge } from './edge-actions';

interface ConfirmProps {
  repo: string;
  request: EdgeRequest;
  /** Undefined when the preview is a refusal. */
  effect: string | undefined;
}

export function EdgeConfirm({ repo, request, effect }: ConfirmProps): ReactNode {
  const sending = useForm(changeEdge);
  // The preview above then says what is wrong now.
  const isOutdated = !effect && sending.reply !== null;
  const { action, from, to, couple, replace } = request;
  return (
    <Form
      label="Confirm the change"
      refusal={isOutdated ? 'placed' : 'last'}
      sending={sending}
      className="flex flex-col gap-3"
    >
      {isOutdated && <p role="status">The descriptor changed after your preview, so nothing was written.</p>}
      <HiddenFields values={{ repo, action, from, to, couple: String(couple), replace: String(replace), effect }} />
      <div className="flex gap-2">
        {effect && (
          <Submit variant={action === 'add' ? 'primary' : 'danger'}>
            {action === 'add' ? 'Add' : 'Remove'} the {couple ? 'coupling' : 'edge'}
          </Submit>
        )}
        <CancelLink href={hrefs.repo(repo, {}, 'edges')} />
      </div>
    </Form>
  );
}
