'use client';

import { type ReactNode, useActionState, useState } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import type { Stage } from '@/lib/engine/consultations/consultation';
import type { Route } from '@/lib/engine/consultations/stages';
import { judge, switchRoute } from './stage-actions';

interface JudgeFormProps {
  task: string;
  stage: Stage;
  version: string;
  mayApprove: boolean;
  /** Whether approving is the next thing to do, rather than answering, or nothing. */
  isDue: boolean;
}

export function JudgeForm({ task, stage, version, mayApprove, isDue }: JudgeFormProps): ReactNode {
  const [judged, action, pending] = useActionState(judge, null);
  // A live refresh may change a part that they have scrolled past.
  const [opened] = useState(version);
  const verdict = { type: 'submit', name: 'verdict', disabled: pending } as const;
  return (
    <form
      action={action}
      aria-label={`Judge the ${stage}`}
      className="flex flex-col gap-3 rounded-lg border bg-canvas p-4 print:hidden"
    >
      <HiddenFields values={{ task, stage, seen: judged?.seen ?? opened }} />
      {judged?.error && <ErrorState error={judged.error} />}
      <Field label="Your words" hint="A change needs them. For an approval or a stop they are optional.">
        <Textarea name="text" rows={2} defaultValue={judged?.text} />
      </Field>
      <div className="flex flex-wrap gap-2">
        {mayApprove && (
          <Button
            {...verdict}
            value="approve"
            variant={isDue ? 'primary' : 'secondary'}
            className="max-sm:h-11 max-sm:w-full"
          >
            Approve the {stage}
          </Button>
        )}
        <Button {...verdict} value="change">
          Ask for a change
        </Button>
        <Button {...verdict} value="stop" variant="danger" className="ml-auto">
          Stop
        </Button>
      </div>
    </form>
  );
}

export function RouteForm({
  task,
  route,
  isSuggested,
}: {
  task: string;
  route: Route;
  isSuggested: boolean;
}): ReactNode {
  const [error, action, pending] = useActionState(switchRoute, null);
  const button = { type: 'submit', name: 'route', disabled: pending } as const;
  return (
    <form action={action} className="flex flex-wrap gap-2 print:hidden">
      <HiddenFields values={{ task }} />
      {route === 'highway' && (
        <Button {...button} value="off-road">
          Go off-road
        </Button>
      )}
      {(route === 'off-road' || isSuggested) && (
        <Button {...button} value="highway">
          {route === 'highway' ? 'Stay on the highway' : 'Back to the highway'}
        </Button>
      )}
      {error && <ErrorState error={error} />}
    </form>
  );
}
