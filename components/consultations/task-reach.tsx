import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

const REPOS_IN_SIGHT = 12;

/** The task that asks, and the repositories that an answer bears on. */
export async function TaskReach({ task }: { task: string }): Promise<ReactNode> {
  const loaded = await load(storedBundle, { task });
  const reached = loaded.ok ? loaded.value.change.reached : [];
  return (
    <div className="wrap-anywhere flex flex-col gap-1 rounded-lg border bg-canvas px-4 py-3">
      <p className="flex flex-wrap gap-x-3">
        <span className="mr-auto font-medium">
          {task} <span className="font-normal">{loaded.ok && loaded.value.task.title}</span>
        </span>
        <span className="flex gap-3">
          <TextLink href={hrefs.task(task)}>Task</TextLink>
          <TextLink href={hrefs.stages(task)}>Stages</TextLink>
          <TextLink href={hrefs.bundle(task)}>Bundle</TextLink>
        </span>
      </p>
      <p className="text-muted">
        {reached.length > 0
          ? 'Reaches '
          : `Its reach is not known. ${loaded.ok ? 'It names no repository yet.' : loaded.error.message}`}
        {reached.slice(0, REPOS_IN_SIGHT).map((repo, index) => (
          <span key={repo}>
            {index > 0 && ', '}
            <TextLink quiet href={hrefs.repo(repo)} className="text-ink">
              {repo}
            </TextLink>
          </span>
        ))}
        {reached.length > REPOS_IN_SIGHT && ` and ${reached.length - REPOS_IN_SIGHT} more`}
      </p>
    </div>
  );
}
