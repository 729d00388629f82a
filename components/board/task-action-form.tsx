'use client';

import { type ReactNode, useState } from 'react';
import { Form, Refusal } from '@/components/ui/form';
import { Busy } from '@/components/ui/form-context';
import { Notice } from '@/components/ui/notice';
import { Dismiss, Toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { Reply } from '@/lib/server/form-reply';
import { runTaskAction, type TaskActionResult } from './actions';

/** The one form behind every card's button. A card may move or lose its button, and the answer still has a place. */
export function TaskActionForm({ id, children }: { id: string; children: ReactNode }): ReactNode {
  const sending = useForm(runTaskAction);
  const { reply, pending, busy } = sending;
  const [dismissed, dismiss] = useState<Reply<TaskActionResult> | null>(null);
  return (
    <>
      <Busy value={busy}>{children}</Busy>
      <Form id={id} label="Moves" sending={sending} refusal="placed" className="contents">
        <Toast>
          {pending ? (
            <Notice title="Asking the board…" />
          ) : (
            reply !== dismissed &&
            reply && <TaskActionOutcome reply={reply} action={<Dismiss onClick={() => dismiss(reply)} />} />
          )}
        </Toast>
      </Form>
    </>
  );
}

export function TaskActionOutcome({
  reply,
  action,
}: {
  reply: Reply<TaskActionResult>;
  action?: ReactNode;
}): ReactNode {
  if (!reply.ok || !reply.value) return <Refusal reply={reply} action={action} />;
  const { title, warnings, note } = reply.value;
  const lines = note ? [...warnings, note] : warnings;
  return (
    <Notice tone={warnings.length > 0 ? 'warn' : 'accent'} title={title} action={action}>
      {lines.length > 0 && lines.map((text) => <p key={text}>{text}</p>)}
    </Notice>
  );
}
