import type { ReactNode } from 'react';
import { GraphDrawing } from '@/components/graph/drawing';
import { BundleSummary, TaskRuns } from '@/components/tasks/evidence';
import { ButtonLink } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { ErrorState } from '@/components/ui/error-state';
import { hrefs } from '@/components/ui/hrefs';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Card, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Code } from '@/components/ui/text';
import { showBundle } from '@/lib/operations/bundles/show';
import { explore } from '@/lib/operations/graph/explore';
import type { OutputOf } from '@/lib/operations/operation';
import { listRuns } from '@/lib/operations/runs/list';
import { adoptWorkspace } from '@/lib/operations/setup/adopt';
import type { setupProgress } from '@/lib/operations/setup/progress';
import { load } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { AdoptForm, EdgeForm, GateForm, HintedEdgesForm, RunForm } from './forms';

type Progress = OutputOf<typeof setupProgress>;

const LAYOUTS = {
  repo: 'a repo manifest',
  submodules: 'submodules',
  npm: 'npm workspaces',
  checkouts: 'git checkouts',
  packages: 'package manifests',
};

export async function FoundStep({ progress: { collection, repos } }: { progress: Progress }): Promise<ReactNode> {
  if (collection !== null) {
    return (
      <Section
        title="What was found"
        description={`${plural(repos.length, 'repository', 'repositories')}: ${listOf(repos, 12)}.`}
      >
        <p>
          The collection is in <Code>{collection}</Code>. <Code>deck import --write</Code> adds repositories that come
          later.
        </p>
        <ButtonLink href={hrefs.setup({ step: 'edges' })} variant="primary" className="w-fit">
          Go on to the edges
        </ButtonLink>
      </Section>
    );
  }
  const found = await load(adoptWorkspace, { dry_run: true });
  if (!found.ok) return <ErrorState error={found.error} />;
  const from = listOf(found.value.layouts.map((layout) => LAYOUTS[layout])) || 'this checkout';
  return (
    <Section
      title="What was found"
      description={`${plural(found.value.repos.length, 'repository', 'repositories')}, from ${from}. deck changes none of their files.`}
    >
      <AdoptForm repos={found.value.repos} collection={found.value.collection} />
    </Section>
  );
}

export async function EdgesStep({
  progress: { repos, edges, edge_hints },
}: {
  progress: Progress;
}): Promise<ReactNode> {
  const graph = await load(explore, {});
  return (
    <Section
      title="What can break what?"
      description="An edge says that a change to one repository must be checked in another too. Start with those that you know."
    >
      {graph.ok ? (
        <Card flush>
          <GraphDrawing drawing={graph.value.drawing} address={{ repo: [], scope: undefined, q: undefined }} />
        </Card>
      ) : (
        <ErrorState error={graph.error} />
      )}
      <div className="flex flex-col gap-6">
        {edge_hints.length > 0 && <HintedEdgesForm hints={edge_hints} />}
        {repos.length > 1 && <EdgeForm repos={repos} />}
        <ButtonLink
          href={hrefs.setup({ step: 'gate' })}
          variant={edges > 0 && edge_hints.length === 0 ? 'primary' : 'secondary'}
          className="w-fit"
        >
          {edges > 0 ? 'Go on to the gate' : 'Go on without edges'}
        </ButtonLink>
      </div>
    </Section>
  );
}

export function GateStep({
  progress: { repos, gates, command_hints },
  chosen,
}: {
  progress: Progress;
  chosen: string | undefined;
}): ReactNode {
  // Only a command that was found here: a link must not be able to fill in another.
  const hint = command_hints.find(({ command }) => command === chosen) ?? command_hints[0];
  const others = command_hints.filter((each) => each !== hint);
  return (
    <Section
      title="How do you check a change?"
      description={`A gate is a command that your team runs already.${gates.length > 0 ? ` You have: ${listOf(gates)}.` : ''}`}
    >
      <GateForm key={hint?.command} command={hint?.command ?? ''} repos={repos} ticked={hint?.repos ?? repos} />
      {others.length > 0 && (
        <p className="flex flex-wrap gap-x-3 text-muted">
          Also found:
          {others.map(({ command }) => (
            <TextLink key={command} href={hrefs.setup({ step: 'gate', command })}>
              {command}
            </TextLink>
          ))}
        </p>
      )}
    </Section>
  );
}

export async function RunStep({
  progress,
  task,
}: {
  progress: Progress;
  task: string | undefined;
}): Promise<ReactNode> {
  const listed = task ? await load(listRuns, { task }) : null;
  const runs = listed?.ok ? listed.value.runs : [];
  const hasEnded = runs.length > 0 && runs[0]?.status !== 'running';
  const hint = `${progress.task_hint && !task ? 'Your latest commits name this one. ' : ''}A commit belongs to a task when its message holds the id.`;
  return (
    <>
      <Section
        title="The first run"
        description={`It runs ${listOf(progress.gates) || 'the gates'} on this machine, and records which code was checked.`}
      >
        {(!task || hasEnded) && <RunForm task={task ?? progress.task_hint ?? 'TASK-1'} hint={hint} again={hasEnded} />}
        {task && runs.length === 0 && <StatusMark status="running">Starting</StatusMark>}
      </Section>
      {task && runs.length > 0 && <TaskRuns id={task} runs={runs} />}
      {task && hasEnded && (
        <>
          {runs[0]?.status !== 'passed' && (
            <Notice title="It did not pass">
              Open the run for its output. If the command was the wrong one, correct it in{' '}
              <Code>config/gates.yaml</Code>, which <TextLink href={hrefs.packs()}>Packs</TextLink> leads to, and run
              again.
            </Notice>
          )}
          <Section
            title="The first bundle"
            description="A reviewer reads this to know whether the change can merge, and if not, the shortest way there."
          >
            <BundleSummary id={task} bundle={await load(showBundle, { task, freshness: 'recent' })} done={false} />
          </Section>
          <Section title="From here">
            <p>
              {progress.in_git ? 'Commit' : 'Make a git repository of'} <Code>{progress.collection}</Code>, so that your
              team has it too. For each task, an agent or a person then runs:
            </p>
            <Command>deck gate run --task ID && deck bundle --task ID</Command>
          </Section>
        </>
      )}
    </>
  );
}
