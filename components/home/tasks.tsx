import { cache, type ReactNode } from 'react';
import { BundleList, type ListedBundle, NoBundles } from '@/components/bundles/list';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { listBundles } from '@/lib/operations/bundles/list';
import { listRepos } from '@/lib/operations/workspace/lookups';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { boardGlance } from './board';

const TASKS_READ = 25;

const recentBundles = cache(async () => {
  // First, so that a ticket which was closed on its tracker has left the list.
  await boardGlance();
  return load(listBundles, { limit: TASKS_READ, state: 'in_flight' });
});

const isFailing = ({ verdict }: ListedBundle): boolean => verdict.blockers.some(({ kind }) => kind === 'failed');

export async function TasksInFlight(): Promise<ReactNode> {
  const loaded = await recentBundles();
  if (!loaded.ok) {
    return (
      <Section title="In flight">
        <ErrorState error={loaded.error} />
      </Section>
    );
  }
  const { bundles, total } = loaded.value;
  if (total === 0) {
    // With no task, nothing has read the descriptor yet, and it may be missing or broken.
    const workspace = await load(listRepos, {});
    if (!workspace.ok) return <ErrorState error={workspace.error} />;
    const finished = await load(listBundles, { limit: 1, state: 'finished' });
    if (!finished.ok || finished.value.total === 0) return <NoBundles />;
    return (
      <Section
        title="In flight"
        actions={<TextLink href={hrefs.bundles({ state: 'finished' })}>Finished tasks</TextLink>}
      >
        <EmptyLine>Every task that has run is finished.</EmptyLine>
      </Section>
    );
  }
  const waiting = bundles.filter(({ verdict }) => !verdict.ready);
  return (
    <Section
      title="In flight"
      count={waiting.length}
      description={total > bundles.length && `Among the ${bundles.length} tasks that ran last, of ${total}.`}
      actions={<TextLink href={hrefs.bundles()}>All bundles</TextLink>}
    >
      {waiting.length > 0 ? (
        <BundleList bundles={[...waiting.filter(isFailing), ...waiting.filter((bundle) => !isFailing(bundle))]} />
      ) : (
        <EmptyLine>Nothing stands in the way of these tasks.</EmptyLine>
      )}
    </Section>
  );
}

export async function ReadyTasks(): Promise<ReactNode> {
  const loaded = await recentBundles();
  const ready = loaded.ok ? loaded.value.bundles.filter(({ verdict }) => verdict.ready) : [];
  if (ready.length === 0) return null;
  return (
    <Section title="Ready to merge" count={ready.length}>
      <BundleList bundles={ready} />
    </Section>
  );
}
