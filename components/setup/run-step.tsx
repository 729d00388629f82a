import type { ReactNode } from 'react';
import { RunList } from '@/components/runs/list';
import { ButtonLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Tabs } from '@/components/ui/tabs';
import { setupOutcome } from '@/lib/operations/setup/outcome';
import { gatesToChoose } from '@/lib/operations/setup/progress';
import { load } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { run } from './actions';
import { Ending, FromHere } from './ending';
import { Ways } from './steps';

export async function RunStep({ asked }: { asked: string | undefined }): Promise<ReactNode> {
  const [declared, loaded] = await Promise.all([load(gatesToChoose, {}), load(setupOutcome, { task: asked })]);
  if (!declared.ok) return <ErrorState error={declared.error} />;
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { gates } = declared.value;
  if (gates.length === 0) {
    return (
      <Notice
        title="There is no gate to run yet"
        action={
          <ButtonLink href={hrefs.setup({ step: 'gate' })} variant="primary">
            Add a gate
          </ButtonLink>
        }
      />
    );
  }
  const { at_hand, chosen, task, is_running, error, last_run, result } = loaded.value;
  const isDone = result !== null && (result.ending.kind === 'passed' || result.bundle.verdict.ready);
  return (
    <>
      <Section
        title={chosen ? `Check ${task}` : 'Check what you have'}
        description={
          chosen
            ? `You are on ${listOf(chosen.branches)} in ${listOf(chosen.repos)}. This runs the required gates on this machine, in all that the work there reaches.`
            : 'This runs the required gates on this machine, and records which code was checked.'
        }
      >
        {at_hand.length > 1 && (
          <Tabs
            label="Work in hand"
            tabs={at_hand.map((each) => ({
              label: each.task,
              href: hrefs.setup({ step: 'run', task: each.task }),
              current: each.task === task,
            }))}
          />
        )}
        {error && (
          <ErrorState error={{ message: `The run broke off: ${error}`, next: 'Mend that, and run the gates again.' }} />
        )}
        {is_running ? (
          <ActionForm key="stop" action="gates.stop" label="Stop the run" className="flex flex-wrap items-center gap-3">
            <StatusMark status="running" />
            <Submit size="small">Stop the run</Submit>
          </ActionForm>
        ) : (
          <ActionForm key="run" action={run} label="Run the gates" className="flex flex-col items-start gap-3">
            <HiddenFields values={{ task }} />
            <Submit variant={isDone || result?.written.length ? 'secondary' : 'primary'}>
              {last_run ? 'Run again' : 'Run the gates'}
            </Submit>
          </ActionForm>
        )}
        {last_run && (!is_running || last_run.status === 'running') && <RunList runs={[last_run]} />}
      </Section>
      {result && <Ending result={result} editable={gates.filter(({ editable }) => editable).map(({ id }) => id)} />}
      {result && isDone && <FromHere result={result} />}
      <Ways back="gate">
        {result && (
          <ButtonLink href={hrefs.home()} variant={isDone ? 'primary' : 'secondary'}>
            Go to the overview
          </ButtonLink>
        )}
      </Ways>
    </>
  );
}
