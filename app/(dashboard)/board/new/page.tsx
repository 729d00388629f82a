import type { ReactNode } from 'react';
import { NewTaskForm } from '@/components/board/new-form';
import { NoBoard, SourceProblems } from '@/components/board/sources';
import { WritesOff } from '@/components/toggles/notices';
import { ErrorState } from '@/components/ui/error-state';
import { Page, PageHeader } from '@/components/ui/page';
import { EmptyLine } from '@/components/ui/section';
import { newBoardTask } from '@/lib/operations/board/new';
import { listBoard } from '@/lib/operations/board/show';
import { areWritesOff } from '@/lib/operations/shared/holders';
import { listRepos } from '@/lib/operations/workspace/lookups';
import { load, may, pageContext } from '@/lib/server/page';
import { hrefs, oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'New task' };

export default async function NewTaskPage({ searchParams }: PageProps<'/board/new'>): Promise<ReactNode> {
  const scope = oneValue((await searchParams).scope);
  return (
    <Page>
      <PageHeader title="New task" trail={[{ label: 'Board', href: hrefs.board({ scope }) }]} />
      {(await may(newBoardTask)) ? <Draft scope={scope} /> : <EmptyLine>Your role may not add tasks.</EmptyLine>}
    </Page>
  );
}

async function Draft({ scope }: { scope: string | undefined }): Promise<ReactNode> {
  if (areWritesOff(await pageContext())) return <WritesOff />;
  const [board, registry] = await Promise.all([
    load(listBoard, { freshness: 'recent' }, scope),
    load(listRepos, {}, scope),
  ]);
  if (!board.ok) return <ErrorState error={board.error} />;
  if (!registry.ok) return <ErrorState error={registry.error} />;
  const { sources } = board.value;
  // A change on Gerrit starts with a push.
  const boards = sources.filter(({ writable, type }) => writable && type !== 'gerrit');
  return (
    <>
      <SourceProblems sources={sources} />
      {boards.length > 0 ? (
        <NewTaskForm boards={boards} repos={registry.value.repos.map(({ name }) => name)} scope={scope} />
      ) : (
        <NoBoard title="No board takes new tasks" />
      )}
    </>
  );
}
