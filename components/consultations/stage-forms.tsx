'use client';

import { type ReactNode, useState } from 'react';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import { ActionForm, Form, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import type { Stage } from '@/lib/engine/consultations/consultation';
import type { Route } from '@/lib/engine/consultations/stages';
import { judge } from './actions';

interface JudgeFormProps {
  task: string;
  stage: Stage;
  version: string;
  mayApprove: boolean;
  /** Whether approving is the next thing to do, rather than answering, or nothing. */
  isDue: boolean;
}

export function JudgeForm({ task, stage, version, mayApprove, isDue }: JudgeFormProps): ReactNode {
  const sending = useForm(judge);

  // A live refresh may change a part that they have scrolled past.
  const [opened] = useState(version);
  const verdict = { name: 'verdict' } as const;
  return (
    <Form
      sending={sending}
      label={`Judge the ${stage}`}
      className="flex flex-col gap-3 rounded-lg border bg-canvas p-4 print:hidden"
    >
      <HiddenFields values={{ task, stage, seen: sending.reply?.value ?? opened }} />
      <Field label="Your words" hint="A change needs them. For an approval or a stop they are optional.">
        <Textarea name="text" rows={2} />
      </Field>
      <div className="flex flex-wrap gap-2">
        {mayApprove && (
          <Submit
            {...verdict}
            value="approve"
            variant={isDue ? 'primary' : 'secondary'}
            className="max-sm:h-11 max-sm:w-full"
          >
            Approve the {stage}
          </Submit>
        )}
        <Submit {...verdict} value="change">
          Ask for a change
        </Submit>
        <Submit {...verdict} value="stop" variant="danger" className="ml-auto">
          Stop
        </Submit>
      </div>
    </Form>
  );
}

interface RouteFormProps {
  task: string;
  route: Route;
  isSuggested: boolean;
}

export function RouteForm({ task, route, isSuggested }: RouteFormProps): ReactNode {
  const button = { name: 'route' } as const;
  return (
    <ActionForm label="Route" action="ask.route" className="flex flex-wrap gap-2 print:hidden">
      <HiddenFields values={{ task }} />
      {route === 'highway' && (
        <Submit {...button} value="off-road">
          Go off-road
        </Submit>
      )}
      {(route === 'off-road' || isSuggested) && (
        <Submit {...button} value="highway">
          {route === 'highway' ? 'Stay on the highway' : 'Back to the highway'}
        </Submit>
      )}
    </ActionForm>
  );
}
