import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { BundleSummary } from '@/components/board/task/runs';
import { checkHref } from '@/components/bundles/claim';
import { RunList } from '@/components/runs/list';
import { LogTail } from '@/components/runs/log/tail';
import { ButtonLink } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card, More, Row, Rows, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Tabs } from '@/components/ui/tabs';
import { Code, MessageLine } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import { gatesToChoose } from '@/lib/operations/setup/guided';
import { setupOutcome } from '@/lib/operations/setup/guided-run';
import { load } from '@/lib/server/page';
import { listOf, unique } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { startRun } from './actions';
import { StepFooter } from './steps';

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
          <ActionForm key="run" action={startRun} label="Run the gates" className="flex flex-col items-start gap-3">
            <HiddenFields values={{ task }} />
            <Submit variant={isDone || result?.written.length ? 'secondary' : 'primary'}>
              {last_run ? 'Run again' : 'Run the gates'}
            </Submit>
          </ActionForm>
        )}
        {last_run && (!is_running || last_run.status === 'running') && <RunList runs={[last_run]} />}
      </Section>
      {result && <RunResult result={result} editable={gates.filter(({ editable }) => editable).map(({ id }) => id)} />}
      {result && isDone && <NextSteps result={result} />}
      <StepFooter back="gate">
        {result && (
          <ButtonLink href={hrefs.home()} variant={isDone ? 'primary' : 'secondary'}>
            Go to the overview
          </ButtonLink>
        )}
      </StepFooter>
    </>
  );
}

type Result = NonNullable<OutputOf<typeof setupOutcome>['result']>;

const TONES = { passed: 'good', failed: 'bad', unverified: 'warn' } as const;
const REPOS_IN_SIGHT = 12;

function RunResult({ result, editable }: { result: Result; editable: string[] }): ReactNode {
  const { bundle, written, ending } = result;
  const { kind, headline, checked, left_out, failures, steps } = ending;
  const task = bundle.task.id;
  return (
    <Section title="Result">
      {kind === 'verdict' ? (
        <BundleSummary id={task} bundle={{ ok: true, value: bundle }} done={false} />
      ) : (
        <Notice tone={TONES[kind]} title={headline}>
          {kind === 'passed' && 'You have no change in hand, so there is nothing to merge yet.'}
          {kind === 'failed' && 'Correct the gate if its command is wrong. Otherwise mend the cause, and run again.'}
          {kind === 'unverified' &&
            (steps.length + written.length > 0
              ? 'Do what follows, and run again.'
              : 'Not every check has a result for the code and the gates as they are now. Run again.')}
        </Notice>
      )}
      {checked.length > 0 && <CheckedRepos checked={checked} />}
      {left_out.map(({ gate, reason, level }) => (
        <Card key={gate} className="flex flex-col gap-2.5">
          <p className="wrap-anywhere">
            <b className="font-medium">The gate {gate} did not run</b>
            {level
              ? `: its rung, ${level}, is above the level that is required. To try it:`
              : `${reason ? `: ${reason}` : ''}.`}
          </p>
          {level && <Command>{`deck gate run --level ${quote(level)}`}</Command>}
        </Card>
      ))}
      {unique(failures.map(({ gate }) => gate)).map((gate) => (
        <Failure
          key={gate}
          failures={failures.filter((each) => each.gate === gate)}
          editable={editable.includes(gate)}
        />
      ))}
      {written.map(({ gate, files, outputs }) => (
        <Card key={gate}>
          <ActionForm action={startRun} label={`Outputs of ${gate}`} className="flex flex-col items-start gap-2">
            <HiddenFields values={{ task, gate, outputs }} />
            <p className="wrap-anywhere font-medium">
              The gate {gate} wrote {listOf(files)}.
            </p>
            <p className="text-muted">
              A new file that git does not ignore counts as a change to the code. Make it an output of the gate, or add
              it to <Code>.gitignore</Code>.
            </p>
            <Submit variant="primary">Make it an output, and run again</Submit>
          </ActionForm>
        </Card>
      ))}
      {/* Until then, they would be about the gate's own files. */}
      {written.length === 0 && steps.length > 0 && (
        <Rows ordered>
          {steps.map(({ title, detail, command }) => (
            <li key={title + command} className="wrap-anywhere flex flex-col gap-1.5 px-3.5 py-3">
              <MessageLine text={title} className="font-medium" />
              {detail && <MessageLine text={detail} className="text-muted" />}
              {command && <Command>{command}</Command>}
            </li>
          ))}
        </Rows>
      )}
    </Section>
  );
}

function CheckedRepos({ checked }: Pick<Result['ending'], 'checked'>): ReactNode {
  const rows = checked
    .toSorted((a, b) => Number(a.gates.length > 0) - Number(b.gates.length > 0))
    .map(({ repo, base, commit, gates }) => (
      <Row key={repo}>
        <span className="wrap-anywhere font-medium">{repo}</span>
        <span className="mr-auto font-mono text-muted text-xs">
          {commit ? `${base ?? 'pinned'} ${commit.slice(0, 7)}` : 'no commit'}
        </span>
        {gates.length > 0 ? (
          <StatusMark status="passed">{listOf(gates, 3)} passed</StatusMark>
        ) : (
          <StatusMark status="not_attempted">No gate checks it</StatusMark>
        )}
      </Row>
    ));
  return (
    <>
      <Rows>{rows.slice(0, REPOS_IN_SIGHT)}</Rows>
      {rows.length > REPOS_IN_SIGHT && (
        <More label={`${rows.length - REPOS_IN_SIGHT} more`}>
          <Rows>{rows.slice(REPOS_IN_SIGHT)}</Rows>
        </More>
      )}
    </>
  );
}

/** One gate, with the output of the first repository in which it failed. */
function Failure({ failures, editable }: Pick<Result['ending'], 'failures'> & { editable: boolean }): ReactNode {
  const [first] = failures;
  if (!first) return null;
  const { gate, check, command, reason, run, tail, blocked } = first;
  const repos = failures.flatMap(({ repo }) => repo ?? []);
  return (
    <Card className="flex flex-col gap-2.5">
      <p className="wrap-anywhere">
        <Code>{command?.replace(/\n.*/s, ' …') ?? gate}</Code> {blocked ? 'could not run' : 'failed'}
        {repos.length > 0 && ` in ${listOf(repos)}`}
        {reason && `: ${reason}`}.
      </p>
      {blocked?.next && <MessageLine text={blocked.next} className="text-muted" />}
      {tail && <LogTail text={tail} />}
      <div className="flex flex-wrap items-center gap-3">
        {editable && <ButtonLink href={hrefs.setup({ step: 'gate', gate })}>Correct the gate {gate}</ButtonLink>}
        {run && !blocked && <TextLink href={checkHref(run, check)}>Its whole output</TextLink>}
      </div>
    </Card>
  );
}

function NextSteps({ result: { example_dir, commit_command } }: { result: Result }): ReactNode {
  return (
    <>
      {commit_command && (
        <Section
          title="Commit the collection"
          description="Only what is committed is the team's policy. Then push it to where your team can clone it."
        >
          <Command>{commit_command}</Command>
        </Section>
      )}
      {example_dir ? (
        <Section
          title="Make a first change"
          description="A branch is a task, so you need no ticket and no special commit message."
        >
          <Command>{`cd ${quote(example_dir)} && git switch --create first-change`}</Command>
          <p>Edit a file and commit it. Then ask whether it can merge, on this page or in the terminal:</p>
          <Command>deck gate run && deck bundle</Command>
        </Section>
      ) : (
        <Section title="From here" description="On each branch, an agent or a person asks whether it can merge:">
          <Command>deck gate run && deck bundle</Command>
        </Section>
      )}
    </>
  );
}
