'use client';

import type { ReactNode } from 'react';
import { runTaskAction } from '@/components/board/actions';
import { RepoPicker } from '@/components/board/repo-picker';
import { TaskActionOutcome } from '@/components/board/task-action-form';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import { Form, Submit } from '@/components/ui/form';
import { More } from '@/components/ui/section';
import { useForm } from '@/components/ui/use-form';

const WORDS = { claim: 'Claim', release: 'Release', done: 'Mark as done' };
const FORCED_WORDS = { claim: 'Take it over', release: 'Release by force', done: 'Close by force' };

export type TaskAction = keyof typeof WORDS;

interface Props {
  id: string;
  actions: TaskAction[];
  primary: TaskAction | null;
  /** What a lead may force. */
  forced: TaskAction[];
  /** Set while the task has to name its repositories. */
  naming: { repos: string[]; ticked: string[]; held: boolean } | null;
  /** Who holds it. */
  children: ReactNode;
}

/** It stays when its buttons go, so that the answer to the last click has a place. */
export function ClaimPanel({ id, actions, primary, forced, naming, children }: Props): ReactNode {
  const sending = useForm(runTaskAction);

  return (
    <section
      id="hold"
      aria-label="Holder"
      className="flex scroll-mt-16 flex-col gap-3 rounded-lg border bg-surface p-4"
    >
      {children}
      {actions.length > 0 && (
        <Form label="Hold" refusal="placed" sending={sending} className="flex flex-col gap-3 print:hidden">
          {naming && (
            <>
              <HiddenFields values={{ needs_repos: 'yes' }} />
              <RepoPicker legend="Which repositories does it change?" {...naming} />
            </>
          )}
          <div className="flex flex-wrap gap-2">
            {actions.map((name) => (
              <Submit key={name} name={name} value={id} variant={name === primary ? 'primary' : 'secondary'}>
                {name === 'claim' && naming?.held ? 'Save repositories' : WORDS[name]}
              </Submit>
            ))}
          </div>
        </Form>
      )}
      {sending.reply && (
        <div role="status" className="wrap-anywhere">
          <TaskActionOutcome reply={sending.reply} />
        </div>
      )}
      {forced.length > 0 && (
        <More label="As a lead…">
          <Form label="Force" sending={sending} refusal="placed" className="flex flex-col gap-2.5 print:hidden">
            <HiddenFields values={{ force: 'yes' }} />
            <Field label="Why force it?" hint="Your name and reason are recorded. A forced close leads its bundle.">
              <Textarea name="why" rows={2} required />
            </Field>
            <div className="flex flex-wrap gap-2">
              {forced.map((name) => (
                <Submit key={name} name={name} value={id} variant="danger" size="small">
                  {FORCED_WORDS[name]}
                </Submit>
              ))}
            </div>
          </Form>
        </More>
      )}
    </section>
  );
}
